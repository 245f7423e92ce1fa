package scheduler

import (
	"math"

	"sluice/scheduler/model"
)

// Top moves a waiting job ahead of its owner's others of the same partitions, account and QOS, by their nice values.
// It takes the place of the best of them, and they lose what it gains, so the owner gains nothing on other users.
func (c *Core) Top(actor model.Actor, selector model.JobSelector) error {
	if actor.Role < model.RoleOperator && !c.Config.Scheduling.UserTop {
		return model.Refuse(model.AccessDenied, "only an operator may reorder jobs, unless SchedulerParameters has enable_user_top")
	}
	var peers []model.JobID
	var loss int64
	err := c.editEach(actor, selector, model.AccessDenied, func(job *model.Job) error {
		if job.State != model.Pending {
			return refuseStarted(job, "place in the queue")
		} else if job.Hold != model.NotHeld || job.FixedPriority != 0 {
			return model.Refuse(model.Conflict, "job %d is held or has a fixed priority, so its nice value does not count", job.ID)
		}
		var best int64
		peers, best = c.peersOf(job)
		if len(peers) > 0 {
			const aboveLeast = 2 // or the priorities shown would all be 1
			gain := max(max(best, aboveLeast)-c.standing(job), 0)
			job.Spec, loss = c.niced(job.Spec, -gain), max(loss, gain/int64(len(peers))+1)
		}
		return nil
	})
	for _, id := range peers {
		peer := *c.Job(id)
		peer.Spec = c.niced(peer.Spec, loss)
		c.save(&peer)
	}
	return err
}

// peersOf returns the jobs that Top moves a job past, and the best standing among them. It visits every job.
func (c *Core) peersOf(job *model.Job) (peers []model.JobID, best int64) {
	best = math.MinInt32
	for other := range c.Jobs(0) {
		if other.State == model.Pending && other.GroupID() != job.GroupID() && PayerOf(other) == PayerOf(job) &&
			other.Hold == model.NotHeld && other.FixedPriority == 0 {
			peers, best = append(peers, other.ID), max(best, c.standing(other))
		}
	}
	return peers, best
}

// standing is a job's rank in its first partition. Unlike a priority it goes on below 1.
func (s *Snapshot) standing(job *model.Job) int64 {
	for partition := range s.partitionsOf(job.Spec) {
		return s.laneOffset(s.laneOf(job, partition)) + s.ownRank(job, partition)
	}
	return 0
}

func (c *Core) niced(spec *model.Spec, by int64) *model.Spec {
	changed := *spec
	changed.Nice = int32(min(max(int64(spec.Nice)+by, -math.MaxInt32), math.MaxInt32))
	return c.specs.share(&changed)
}
