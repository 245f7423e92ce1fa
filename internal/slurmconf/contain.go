package slurmconf

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sluice/internal/rlimits"
)

// OCI is oci.conf. Run and Delete are patterns for commands; without Run, there are no containers.
type OCI struct {
	Run, Delete                   string
	EnvExclude, RuntimeEnvExclude string // regular expressions
	EnvFile                       string // null, newline, or empty for none
	IgnoreConfig                  bool
}

// UsesCgroups says whether jobs get cgroups on the nodes that have one delegated.
func (c *Config) UsesCgroups() bool {
	return (c.Tasks.Cgroup || c.Tasks.Tracked) && !c.Cgroup.Disabled
}

// Constraints is cgroup.conf where it is in force, which takes task/cgroup.
func (c *Config) Constraints() Cgroup {
	if !c.Tasks.Cgroup || c.Cgroup.Disabled {
		return Cgroup{}
	}
	return c.Cgroup
}

// MemoryLimits is the bytes of memory and of swap for a job that was given so many megabytes. They are 0 and nil
// where there is no limit.
func (g Cgroup) MemoryLimits(givenMB, nodeMB int64) (memory int64, swap *int64) {
	if !g.ConstrainRAMSpace && !g.ConstrainSwapSpace {
		return 0, nil
	}
	part := func(megabytes int64, percent float64) int64 { return int64(float64(megabytes<<20) * percent / 100) }
	givenMB = cmp.Or(givenMB, nodeMB)
	memory = givenMB << 20
	if g.ConstrainRAMSpace {
		memory = part(givenMB, g.AllowedRAMPercent)
	}
	memory = max(min(memory, part(nodeMB, g.MaxRAMPercent)), g.MinRAMSpaceMB<<20)
	if g.ConstrainSwapSpace {
		swap = new(max(min(part(givenMB, g.AllowedSwapPercent), part(nodeMB, g.MaxSwapPercent)-memory), 0))
	}
	return memory, swap
}

// CgroupLack says why a node whose cgroup offers this, as in "v2 cpuset memory", cannot enforce the constraints.
func (g Cgroup) CgroupLack(offered string) string {
	for _, need := range [...]struct {
		on            bool
		setting, word string
	}{
		{g.ConstrainCores, "ConstrainCores", "cpuset"}, {g.ConstrainRAMSpace, "ConstrainRAMSpace", "memory"},
		{g.ConstrainSwapSpace, "ConstrainSwapSpace", "memory"}, {g.ConstrainDevices, "ConstrainDevices", "v2"},
	} {
		switch {
		case !need.on:
		case offered == "":
			return need.setting + " needs a cgroup v2 delegated to the agent: give it --cgroup, or Delegate=yes and DelegateSubgroup=agent in its unit"
		case !slices.Contains(strings.Fields(offered), need.word):
			return fmt.Sprintf("%s needs the %s controller, which the agent's cgroup lacks", need.setting, need.word)
		}
	}
	return ""
}

func containmentRows(t *Tasks) []setting {
	propagated := func(listed bool) value {
		return bind(&t.WithheldLimits, func(text string) ([]string, error) {
			names, err := rlimits.ParseNames(text)
			return slices.DeleteFunc(slices.Clone(rlimits.Names), func(name string) bool { return slices.Contains(names, name) == listed }), err
		}, func(withheld []string) string {
			shown := slices.DeleteFunc(slices.Clone(rlimits.Names), func(name string) bool { return slices.Contains(withheld, name) == listed })
			return cmp.Or(joinList(shown), "NONE")
		})
	}
	tracking := func(key, plugin string) setting {
		return choices(key, honoured(plugin, flag(&t.Tracked)), needless("a job's processes are always tracked and measured", "*"))
	}
	return []setting{
		tracking("ProctrackType", "proctrack/cgroup"),
		tracking("JobAcctGatherType", "jobacct_gather/cgroup"),
		choices("AcctGatherEnergyType",
			honoured("acct_gather_energy/rapl", flag(&t.Energy)),
			needless("it is the default", "acct_gather_energy/none"),
			unsupported("only acct_gather_energy/rapl is implemented", "*")),
		honoured("PropagateResourceLimits", propagated(true)),
		honoured("PropagateResourceLimitsExcept", propagated(false)),
	}
}

// readCgroup warns of constraints that nothing would enforce.
func (l *loader) readCgroup() error {
	c := l.config
	table := cgroupTable(&c.Cgroup)
	var last Position
	err := l.companion("cgroup.conf", func(ln line) error {
		last = ln.Position
		return l.applyAll(table, "", ln.Position, ln.pairs)
	})
	if c.Cgroup.CgroupLack("") != "" && c.Constraints() == (Cgroup{}) {
		l.note(Finding{last, "Constrain*", Unsupported, "nothing is constrained without TaskPlugin=task/cgroup, or under CgroupPlugin=disabled"})
	}
	return err
}

func ociTable(oci *OCI) []setting {
	command := func(field *string) value {
		return bind(field, func(text string) (string, error) {
			if strings.ContainsAny(text, "|&;<>$`'\"\\") {
				return "", errors.New("the command runs without a shell; put anything more than words in a script")
			}
			if unknown := regexp.MustCompile("%[^bmerjstnuU@]").FindString(strings.ReplaceAll(text, "%%", "")); unknown != "" {
				return "", fmt.Errorf("%s is not a pattern that is filled in", unknown)
			}
			return strings.TrimSpace(text), nil
		}, strings.TrimSpace)
	}
	expression := func(field *string) value {
		return bind(field, func(text string) (string, error) {
			_, err := regexp.Compile(text)
			return text, err
		}, strings.TrimSpace)
	}
	return []setting{
		honoured("RunTimeRun", command(&oci.Run)),
		honoured("RunTimeDelete", command(&oci.Delete)),
		honoured("EnvExclude", expression(&oci.EnvExclude)),
		honoured("RunTimeEnvExclude", expression(&oci.RuntimeEnvExclude)),
		honoured("IgnoreFileConfigJson", boolean(&oci.IgnoreConfig)),
		choices("CreateEnvFile",
			honoured("null true", is(&oci.EnvFile, "null")), honoured("newline", is(&oci.EnvFile, "newline")),
			needless("it is the default", "disabled false")),
		needless("a container's processes are watched and signalled directly", "RunTimeQuery RunTimeKill"),
		unsupported("use RunTimeRun", "RunTimeCreate RunTimeStart"),
		unsupported(lacking, "ContainerPath MountSpoolDir DisableCleanup SrunPath SrunArgs DebugFlags FileDebug StdIODebug SyslogDebug"),
		refused("not implemented; hooks run as the job's user", "DisableHooks"),
	}
}

func (l *loader) readOCI() error {
	table := ociTable(&l.config.OCI)
	return l.companion("oci.conf", func(ln line) error { return l.applyAll(table, "oci.conf", ln.Position, ln.pairs) })
}

// privateLine is a line of job_container.conf.
type privateLine struct {
	nodes      []string
	base, dirs string
}

func (p *privateLine) table() []setting {
	absolute := func(field *string) value {
		return bind(field, func(text string) (string, error) {
			paths := splitList(text)
			if field == &p.base && strings.EqualFold(text, "none") {
				return "none", nil
			}
			for i, path := range paths {
				if paths[i] = filepath.Clean(path); !filepath.IsAbs(path) || paths[i] == "/" {
					return "", fmt.Errorf("%.60q is not the absolute path of a folder below /", path)
				}
			}
			return joinList(paths), nil
		}, strings.TrimSpace)
	}
	return []setting{
		honoured("NodeName", hosts(&p.nodes)),
		honoured("BasePath", absolute(&p.base)),
		honoured("Dirs", absolute(&p.dirs)),
		needless("the base path is always made", "AutoBasePath"),
		needless("the node's later mounts always reach a job", "Shared"),
		needless("all of a job's own programs are in its namespace", "EntireStepInNS"),
		unsupported("use Prolog and Epilog", "InitScript CloneNS*"),
	}
}

// readPrivate gives each node its private folders. A line that names nodes overrides the others.
func (l *loader) readPrivate() error {
	c := l.config
	if !c.Tasks.PrivateTmp {
		return nil
	}
	all, own := privateLine{dirs: "/tmp,/dev/shm"}, map[string]privateLine{}
	err := l.companion("job_container.conf", func(ln line) error {
		var p privateLine
		err := l.applyAll(p.table(), "job_container.conf", ln.Position, ln.pairs)
		if p.nodes == nil {
			all.base, all.dirs = cmp.Or(p.base, all.base), cmp.Or(p.dirs, all.dirs)
		}
		for _, node := range p.nodes {
			own[node] = p
		}
		return err
	})
	if err != nil {
		return err
	}
	for i := range c.Nodes {
		node := &c.Nodes[i]
		switch base := cmp.Or(own[node.Name].base, all.base); base {
		case "":
			asked := slices.IndexFunc(c.Findings, func(f Finding) bool { return strings.HasSuffix(f.Setting, "/tmpfs") })
			return &Error{c.Findings[asked].Position, "job_container/tmpfs needs a BasePath for node " + node.Name +
				" in a job_container.conf beside slurm.conf; BasePath=none turns it off there"}
		case "none":
		default:
			node.PrivateBase = strings.ReplaceAll(strings.ReplaceAll(base, "%n", node.Name), "%h", node.Hostname)
			node.PrivateDirs = cmp.Or(own[node.Name].dirs, all.dirs)
		}
	}
	return nil
}
