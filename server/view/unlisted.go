package view

import (
	"maps"
	"slices"

	"sluice/scheduler"
)

// UnlistedKeys names the keys in use that the lists of settings, nodes and partitions do not show.
func UnlistedKeys(snapshot *scheduler.Snapshot) []string {
	conf, keys := snapshot.Config, map[string]bool{}
	note := func(key string, used bool) {
		if used {
			keys[key] = true
		}
	}
	note("FrontendName", len(conf.FrontEnds) > 0)
	note("NodeSet", len(conf.NodeSets) > 0)
	for i := range conf.Nodes {
		note("CpuBind of a node", conf.Nodes[i].CPUBind != "")
	}
	for _, p := range snapshot.Partitions() {
		note("CpuBind of a partition", p.CPUBind != "")
		note("SelectTypeParameters of a partition", p.Select != nil)
		note("SuspendTime of a partition", !p.Power.SuspendTime.IsZero())
		note("SuspendTimeout of a partition", !p.Power.SuspendTimeout.IsZero())
		note("ResumeTimeout of a partition", !p.Power.ResumeTimeout.IsZero())
	}
	return slices.Sorted(maps.Keys(keys))
}
