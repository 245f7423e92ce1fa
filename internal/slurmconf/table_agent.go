package slurmconf

import (
	"math"
	"strings"
)

func nodeSideRows(c *Config) []setting {
	t := &c.Tasks
	return []setting{
		choices("TaskPlugin",
			honoured("task/affinity affinity", flag(&t.Affinity)),
			honoured("task/cgroup cgroup", flag(&t.Cgroup)),
			needless("it is the default", "task/none none"),
			unsupported(lacking, "*")),
		unsupported("set SLURM_CPU_BIND for users instead", "TaskPluginParam"),
		choices("MpiDefault",
			needless("every task is offered PMI-1 and PMI-2", "none pmi2"),
			unsupported("use pmi2, or launch with mpirun", "*")),
		planned("TmpFS", plain(&t.TmpFS), "TmpDisk is checked against /tmp; if the scratch disk is elsewhere, make it a Gres"),
		choices("JobContainerType NamespaceType",
			honoured("job_container/tmpfs namespace/tmpfs", flag(&t.PrivateTmp)),
			needless("it is the default", "job_container/none namespace/none"),
			refused("use job_container/tmpfs", "*")),
		honoured("JobAcctGatherFrequency", bind(&t.SampleEvery, parseSampling, decimal)),
		choices("LaunchParameters",
			honoured("use_interactive_step", flag(&t.Interactive)),
			unsupported(lacking, "*")),
		honoured("CpuFreqDef", plain(&t.CPUFrequency)),
		honoured("UnkillableStepTimeout", seconds(&c.UnkillableStepTimeout)),
		choices("PrologFlags",
			needless("the prolog always runs on every node at allocation", "Alloc"),
			needless("all that a job starts is contained; logins by ssh are not adopted", "Contain"),
			honoured("X11", flag(&t.X11)),
			unsupported(lacking, "*")),
	}
}

// parseSampling takes the tasks' interval from a bare number or from task=N among others.
func parseSampling(text string) (int64, error) {
	for _, item := range splitList(strings.ToLower(text)) {
		if interval := strings.TrimPrefix(item, "task="); !strings.Contains(interval, "=") {
			return parseNumber[int64](interval, 0, math.MaxInt32)
		}
	}
	return Defaults().Tasks.SampleEvery, nil
}

func scriptRows(c *Config) []setting {
	s := &c.Scripts
	path := func(field *string) value { return converted(field, c.beside) }
	paths := func(field *[]string) value {
		return bind(field, func(text string) ([]string, error) {
			if text == "" {
				return nil, nil
			}
			return append(*field, c.beside(text)), nil
		}, joinList)
	}
	return []setting{
		honoured("Prolog", paths(&s.Prolog)),
		honoured("Epilog", paths(&s.Epilog)),
		honoured("PrologSlurmctld", paths(&s.PrologSlurmctld)),
		honoured("EpilogSlurmctld", paths(&s.EpilogSlurmctld)),
		honoured("TaskProlog", path(&s.TaskProlog)),
		honoured("TaskEpilog", path(&s.TaskEpilog)),
		honoured("SrunProlog", path(&s.SrunProlog)),
		honoured("SrunEpilog", path(&s.SrunEpilog)),
		honoured("PrologEpilogTimeout", count(&s.Timeout)),
		honoured("HealthCheckProgram", path(&s.HealthCheck)),
		honoured("HealthCheckInterval", seconds(&s.HealthCheckInterval)),
		honoured("HealthCheckNodeState", list(&s.HealthCheckNodeStates, strings.ToUpper)),
		honoured("UnkillableStepProgram", path(&s.UnkillableStep)),
		honoured("PolicyHook", path(&s.Policy)),
		honoured("PolicyHookTimeout", number(&s.PolicyTimeout, 1, 60)),
		honoured("MailProg", path(&s.Mail)),
		honoured("MailDomain", plain(&s.MailDomain)),
	}
}

func cgroupTable(g *Cgroup) []setting {
	return []setting{
		choices("CgroupPlugin",
			honoured("disabled", flag(&g.Disabled)),
			needless("cgroup v2 is used where the node offers it", "autodetect cgroup/v2"),
			unsupported("cgroup v2 is used where the node offers it, and else the process tree", "cgroup/v1")),
		honoured("ConstrainCores", boolean(&g.ConstrainCores)),
		honoured("ConstrainDevices", boolean(&g.ConstrainDevices)),
		honoured("ConstrainRAMSpace", boolean(&g.ConstrainRAMSpace)),
		honoured("ConstrainSwapSpace", boolean(&g.ConstrainSwapSpace)),
		honoured("AllowedRAMSpace", percent(&g.AllowedRAMPercent)),
		honoured("AllowedSwapSpace", percent(&g.AllowedSwapPercent)),
		honoured("MaxRAMPercent", percent(&g.MaxRAMPercent)),
		honoured("MaxSwapPercent", percent(&g.MaxSwapPercent)),
		honoured("MinRAMSpace", megabytes(&g.MinRAMSpaceMB)),
		needless(retired, "CgroupAutomount CgroupReleaseAgentDir TaskAffinity ConstrainKmemSpace AllowedKmemSpace MaxKmemPercent "+
			"MinKmemSpace AllowedDevicesFile"),
		needless("the agent uses the cgroup that is delegated to it; see its --cgroup",
			"CgroupMountpoint IgnoreSystemd IgnoreSystemdOnFailure SystemdTimeout EnableControllers CgroupSlice"),
		unsupported(lacking, "MemorySwappiness SignalChildrenProcesses EnableExtraControllers"),
	}
}
