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
			planned("task/cgroup cgroup", flag(&t.Cgroup)),
			needless("it is the default", "task/none none"),
			unsupported("not implemented", "*")),
		planned("TaskPluginParam", lower(&t.PluginParam)),
		choices("MpiDefault",
			needless("it is the default", "none"),
			honoured("pmi2", is(&t.MpiDefault, "pmi2")),
			unsupported("use pmi2, or launch with mpirun", "*")),
		planned("TmpFS", plain(&t.TmpFS)),
		choices("JobContainerType NamespaceType",
			plannedGuard("job_container/tmpfs namespace/tmpfs", flag(&t.PrivateTmp)),
			needless("it is the default", "job_container/none namespace/none"),
			refused("use job_container/tmpfs", "*")),
		planned("JobAcctGatherFrequency", bind(&t.SampleEvery, parseSampling, decimal)),
		choices("LaunchParameters",
			honoured("use_interactive_step", flag(&t.Interactive)),
			unsupported("not implemented", "*")),
		honoured("CpuFreqDef", plain(&t.CPUFrequency)),
		honoured("UnkillableStepTimeout", seconds(&c.UnkillableStepTimeout)),
		choices("PrologFlags",
			needless("the prolog always runs on every node at allocation", "Alloc"),
			planned("Contain", flag(&c.Scripts.PrologAtAllocation)),
			honoured("X11", flag(&t.X11, &c.Scripts.PrologAtAllocation)),
			unsupported("not implemented", "*")),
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
		planned("PrologSlurmctld", paths(&s.PrologSlurmctld)),
		planned("EpilogSlurmctld", paths(&s.EpilogSlurmctld)),
		honoured("TaskProlog", path(&s.TaskProlog)),
		honoured("TaskEpilog", path(&s.TaskEpilog)),
		honoured("SrunProlog", path(&s.SrunProlog)),
		honoured("SrunEpilog", path(&s.SrunEpilog)),
		honoured("PrologEpilogTimeout", count(&s.Timeout)),
		honoured("HealthCheckProgram", path(&s.HealthCheck)),
		honoured("HealthCheckInterval", seconds(&s.HealthCheckInterval)),
		honoured("HealthCheckNodeState", list(&s.HealthCheckNodeStates, strings.ToUpper)),
		planned("UnkillableStepProgram", path(&s.UnkillableStep)),
		honoured("MailProg", path(&s.Mail)),
		honoured("MailDomain", plain(&s.MailDomain)),
	}
}

func cgroupTable(g *Cgroup) []setting {
	return []setting{
		choices("CgroupPlugin",
			planned("disabled", flag(&g.Disabled)),
			needless("cgroup v2 is used where the node offers it", "autodetect cgroup/v2"),
			unsupported("cgroup v2 is used where the node offers it, and else the process tree", "cgroup/v1")),
		planned("CgroupMountpoint", converted(&g.Mountpoint, func(path string) string { return strings.TrimSuffix(path, "/") })),
		plannedGuard("ConstrainCores", boolean(&g.ConstrainCores)),
		plannedGuard("ConstrainDevices", boolean(&g.ConstrainDevices)),
		plannedGuard("ConstrainRAMSpace", boolean(&g.ConstrainRAMSpace)),
		plannedGuard("ConstrainSwapSpace", boolean(&g.ConstrainSwapSpace)),
		planned("AllowedRAMSpace", percent(&g.AllowedRAMPercent)),
		planned("AllowedSwapSpace", percent(&g.AllowedSwapPercent)),
		planned("MaxRAMPercent", percent(&g.MaxRAMPercent)),
		planned("MaxSwapPercent", percent(&g.MaxSwapPercent)),
		planned("MinRAMSpace", megabytes(&g.MinRAMSpaceMB)),
		needless(retired, "CgroupAutomount CgroupReleaseAgentDir TaskAffinity ConstrainKmemSpace AllowedKmemSpace MaxKmemPercent "+
			"MinKmemSpace AllowedDevicesFile"),
		needless("the agent uses the cgroup that it was started in",
			"IgnoreSystemd IgnoreSystemdOnFailure SystemdTimeout EnableControllers CgroupSlice"),
		unsupported("not implemented", "MemorySwappiness SignalChildrenProcesses EnableExtraControllers"),
	}
}
