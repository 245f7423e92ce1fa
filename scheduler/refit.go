package scheduler

import (
	"reflect"
	"slices"
	"strings"

	"sluice/internal/slurmconf"
	"sluice/scheduler/model"
)

// sameJobPolicy reports that two configurations agree in all that a job's timers and usage follow from.
func sameJobPolicy(a, b *slurmconf.Config) bool {
	return a.MinJobAge == b.MinJobAge && a.Accounting.Enforce == b.Accounting.Enforce && reflect.DeepEqual(a.Priority, b.Priority)
}

// refit is rebuild where the job policy stays. It visits the nodes and the jobs on them, and keeps the queue.
// Earlier is the cluster by which the waiting jobs were ranked.
func (c *Core) refit(conf *slurmconf.Config, earlier Snapshot) error {
	c.followMoves()
	placed := c.Holding()
	for _, id := range c.contest.claimants.Keys() {
		c.moveClaim(c.Job(id), -1) // its usage is kept, and would otherwise count twice
		placed = append(placed, c.Job(id))
	}
	if err := c.loadCluster(conf); err != nil {
		return err
	}
	if err := c.loadRanking(); err != nil {
		return err
	}
	for _, job := range placed {
		c.indexPlace(job, +1)
		c.moveResources(nil, job)
	}
	c.placed.Clear()
	c.queue.Recompile()
	c.reseatMoved(&earlier)
	c.settleAccounting()
	return nil
}

// reseatMoved seats anew the jobs that have gained or lost a partition, or whose size now counts differently.
func (c *Core) reseatMoved(earlier *Snapshot) {
	moved := c.movedPartitions(earlier)
	if len(moved) == 0 {
		return
	}
	var was, is []partitionRank
	for job := range c.Jobs(0) {
		if job.State != model.Pending || job.Dependency != nil ||
			!slices.ContainsFunc(moved, func(name string) bool { return strings.Contains(job.Spec.Partitions, name) }) {
			continue
		}
		if was, is = earlier.ranksOf(was[:0], job), c.ranksOf(is[:0], job); !slices.Equal(was, is) {
			c.reseat(job)
		}
	}
}

// movedPartitions names those that came or went, and those in which a job's size may count differently.
func (s *Snapshot) movedPartitions(earlier *Snapshot) (names []string) {
	sizeCounts := s.Config.Priority.WeightJobSize != 0 || len(s.Config.Priority.WeightTRES) > 0
	rescaled := len(s.Config.Nodes) != len(earlier.Config.Nodes) || s.clusterCPUs != earlier.clusterCPUs ||
		!reflect.DeepEqual(s.Config.Licenses, earlier.Config.Licenses)
	for _, was := range earlier.partitions {
		is := s.Partition(was.Name)
		if is == nil || sizeCounts && (rescaled || !reflect.DeepEqual(was.Total, is.Total) || !reflect.DeepEqual(was.Partition, is.Partition)) {
			names = append(names, was.Name)
		}
	}
	for _, is := range s.partitions {
		if earlier.Partition(is.Name) == nil {
			names = append(names, is.Name)
		}
	}
	return names
}

type partitionRank struct {
	partition string
	rank      int64
}

func (s *Snapshot) ranksOf(ranks []partitionRank, job *model.Job) []partitionRank {
	for partition := range s.partitionsOf(job.Spec) {
		ranks = append(ranks, partitionRank{partition.Name, s.ownRank(job, partition)})
	}
	return ranks
}
