package scheduler

import (
	"math"

	"sluice/scheduler/model"
	"sluice/scheduler/queue"
)

// A job's rank is its priority, as the sum of its lane's offset and its own part. The own part must stay the
// same while the job keeps its lane; whatever moves with time or usage belongs in the offset.

// firstPriority is that of every job where priorities are not computed, which leaves the order of submission.
const firstPriority = 1 << 31

func (s *Snapshot) laneOffset(lane queue.LaneKey) int64 {
	if lane.Fixed {
		return 0
	}
	return firstPriority
}

func (s *Snapshot) ownRank(job *model.Job, _ *Partition) int64 {
	if job.FixedPriority != 0 {
		return int64(job.FixedPriority)
	}
	return -int64(job.Spec.Nice)
}

// agedAt is when a waiting job stops gaining priority. It depends on the job and the configuration alone.
func (s *Snapshot) agedAt(*model.Job) model.Time { return never }

func (c *Core) nextPriorityTick() model.Time { return never }

func (c *Core) tickPriorities() {}

// Priority is a waiting job's best over its partitions, zero if it is held, and otherwise what it started with.
func (s *Snapshot) Priority(job *model.Job) uint32 {
	switch {
	case job.Run != nil:
		return job.Run.Priority
	case job.Hold != model.NotHeld:
		return 0
	}
	best := uint32(1)
	for partition := range s.partitionsOf(job.Spec) {
		best = max(best, priorityOf(s.laneOffset(s.laneOf(job, partition))+s.ownRank(job, partition)))
	}
	return best
}

func priorityOf(rank int64) uint32 { return uint32(min(max(rank, 1), math.MaxUint32-2)) }
