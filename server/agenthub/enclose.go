package agenthub

import (
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"sluice/internal/gres"
	"sluice/internal/hostlist"
	"sluice/internal/indexset"
	"sluice/internal/slurmconf"
	"sluice/openapi/agentv1"
	"sluice/scheduler"
	"sluice/scheduler/model"
)

// enclose adds to an assignment what holds the job to its share of the node.
func (c *Change) enclose(assignment *agentv1.Assignment, job *model.Job, share *model.Share) {
	conf := c.snapshot.Config
	assignment.Enclosure.Bundle = job.Spec.Launch.Text().Container
	if !conf.Tasks.Affinity && !conf.UsesCgroups() && !conf.Tasks.PrivateTmp {
		return
	}
	node := c.snapshot.Host(share.Node)
	if node == nil {
		return
	}
	constrained, report := conf.Constraints(), &node.Status.Report
	assignment.Job.Footprint = agentv1.Footprint{
		Cgroup: conf.UsesCgroups() && report.Cgroup != "", PrivateBase: node.Conf.PrivateBase, PrivateDirs: node.Conf.PrivateDirs,
	}
	e := &assignment.Enclosure
	e.Threads, e.Geometry, e.Affinity, e.Cpuset = share.Threads.String(), geometryOf(node.Conf), conf.Tasks.Affinity, constrained.ConstrainCores
	e.Memory, e.Swap = constrained.MemoryLimits(share.MemoryMB, node.Conf.MemoryMB)
	if constrained.ConstrainDevices {
		e.HiddenDevices = hiddenDevices(node, share)
	}
}

func geometryOf(node *slurmconf.Node) []int32 {
	return []int32{node.Sockets, node.CoresPerSocket, node.ThreadsPerCore}
}

// shareOn is nil where the job has none on that node.
func shareOn(job *model.Job, node string) *model.Share {
	first, rest := &job.Run.Shares[0], job.Run.Shares[1:] // the first is out of order in a job that has grown
	if first.Node == node {
		return first
	}
	if at, found := slices.BinarySearchFunc(rest, node, func(share model.Share, node string) int { return hostlist.Compare(share.Node, node) }); found {
		return &rest[at]
	}
	return nil
}

// granted is which devices of one name a share has, whole or in part.
func granted(share *model.Share, name string) (devices indexset.Set) {
	for _, grant := range share.GRES {
		if grant.Name == name || name == gres.GPU && gres.SharesGPU(grant.Name) {
			devices = devices.Union(grant.Devices)
		}
	}
	return devices
}

// hiddenDevices is the files of the node's devices, configured or found, but for those of the share's.
func hiddenDevices(node *scheduler.Node, share *model.Share) []string {
	found := slurmconf.ParseFoundGPUs(node.Status.Report.GPUs)
	var all, own []string
	counted := map[string]uint32{}
	matched := node.Conf.MatchGPUs(found)
	for _, resource := range node.Conf.GRES {
		for _, device := range resource.Devices {
			index, files := counted[resource.Name], device.Files
			if resource.Name == "gpu" && files == nil && matched[index] >= 0 {
				files = []string{found[matched[index]].File}
			}
			if all = append(all, files...); granted(share, resource.Name).Has(index) {
				own = append(own, files...)
			}
			counted[resource.Name]++
		}
	}
	return slices.DeleteFunc(all, func(file string) bool { return slices.Contains(own, file) })
}

// cardsOf numbers a share's GPUs as their vendors' libraries do. Those skip what they cannot open, so the
// numbers depend on the job's share that a process is within. A prolog is within none.
func (c *Change) cardsOf(share, within *model.Share) []agentv1.Card {
	indexes := granted(share, gres.GPU)
	if indexes.IsEmpty() {
		return nil
	}
	node := c.snapshot.Node(share.Node)
	if node == nil {
		return nil
	}
	found := slurmconf.ParseFoundGPUs(node.Status.Report.GPUs)
	matched := node.Conf.MatchGPUs(found)
	var hidden []string
	confined := within != nil && c.snapshot.Config.Constraints().ConstrainDevices
	if confined {
		hidden = hiddenDevices(node, within)
	}
	var cards []agentv1.Card
	for index := range indexes.All() {
		card := agentv1.Card{Index: index, Ordinal: int(index)}
		if int(index) < len(matched) && matched[index] >= 0 {
			card.Vendor, card.Ordinal = found[matched[index]].Vendor, 0
			for _, earlier := range found[:matched[index]] {
				if earlier.Vendor == card.Vendor && !slices.Contains(hidden, earlier.File) {
					card.Ordinal++
				}
			}
		} else if confined {
			card.Ordinal = int(granted(within, gres.GPU).Intersect(indexset.Below(int(index))).Len())
		}
		cards = append(cards, card)
	}
	return cards
}

// describeDevices shows a job or a step its own GPUs on one node, whole or shared.
func describeDevices(v *variables, share *model.Share, cards []agentv1.Card, listName string) {
	if len(share.GRES) == 0 {
		return
	}
	counts := map[string]int64{}
	for _, grant := range share.GRES {
		counts[grant.Name] += grant.Count
	}
	v.asked("SLURM_GPUS_ON_NODE", int32(counts["gpu"]))
	v.asked("SLURM_SHARDS_ON_NODE", int32(counts["shard"]))
	indexes := make([]string, len(cards))
	for i, card := range cards {
		indexes[i] = strconv.Itoa(int(card.Index))
	}
	v.given(listName, strings.Join(indexes, ","))
	for _, variable := range agentv1.Visibility(cards) {
		v.block = append(append(v.block, variable...), 0)
	}
}

func supervisionOf(conf *slurmconf.Config) agentv1.Supervision {
	oci := &conf.OCI
	return agentv1.Supervision{
		SampleEvery: conf.Tasks.SampleEvery, Energy: conf.Tasks.Energy, WithheldLimits: conf.Tasks.WithheldLimits,
		Runtime: agentv1.Runtime{
			Run: oci.Run, Delete: oci.Delete, EnvExclude: oci.EnvExclude, RuntimeEnvExclude: oci.RuntimeEnvExclude,
			EnvFile: oci.EnvFile, IgnoreConfig: oci.IgnoreConfig,
		},
	}
}

// describeContainment adds to a node's report what it can confine jobs with, and which GPUs it has.
func describeContainment(report *model.Report, registration *agentv1.Registration) {
	report.Cgroup = clip(registration.Machine.Cgroup)
	found := make([]slurmconf.FoundGPU, len(registration.Machine.GPUs))
	for i, gpu := range registration.Machine.GPUs {
		found[i] = slurmconf.FoundGPU{Vendor: gpu.Vendor, Model: gpu.Model, File: gpu.File}
	}
	report.GPUs = slurmconf.FormatFoundGPUs(found)
}

// SiteVariables is what the controller's own prolog and epilog learn of a job that has a run.
func SiteVariables(snapshot *scheduler.Snapshot, job *model.Job) []byte {
	change := Change{snapshot: snapshot, nodeList: new(atomic.Pointer[nodeList])}
	return change.siteVariables(job, 0)
}
