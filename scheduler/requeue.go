package scheduler

import (
	"cmp"

	"sluice/scheduler/model"
)

// Requeue puts batch jobs that run or have ended back in the queue, under the same ids, with a hold or none.
// The new attempt begins once the nodes of the old one are clean and requeue_delay has passed.
func (c *Core) Requeue(actor model.Actor, selector model.JobSelector, hold model.Hold) error {
	return c.editEach(actor, selector, model.AccessDenied, func(job *model.Job) error {
		switch {
		case job.Spec.Kind != model.KindBatch:
			return model.Refuse(model.NotRequeueable, "job %d has no script to run again", job.ID)
		case !c.requeueable(job):
			return model.Refuse(model.NotRequeueable, "job %d was submitted with --no-requeue, or under JobRequeue=0", job.ID)
		case job.Component != nil && (selector.Offset != nil || job.GroupID() != selector.ID):
			return model.Refuse(model.NotRequeueable, "job %d is part of the heterogeneous job %d, which can only be requeued whole", job.ID, job.GroupID())
		case job.State == model.Pending:
			return model.Refuse(model.StillPending, "job %d is already waiting", job.ID)
		}
		hold := hold
		if job.State == model.Suspended && job.Run.Vacated { // or it would undo the operator's stop
			hold = cmp.Or(hold, model.HeldOnRequeue)
		}
		*job = *c.requeued(job, hold, new(actor.User))
		job.Begin = max(job.Begin, c.Now.Add(c.Config.Scheduling.RequeueDelay))
		return nil
	})
}

// requeued returns a copy of a job that has started, or ended, on its way back to the queue.
func (c *Core) requeued(job *model.Job, hold model.Hold, by *model.User) *model.Job {
	switch {
	case job.Finished():
		return c.nextAttempt(job, hold)
	case job.Completing():
		outcome := *job.Outcome
		outcome.Requeue, outcome.Hold = true, hold
		return c.ended(job, job.State, outcome)
	}
	return c.ended(job, model.Requeued, model.Outcome{By: by, Requeue: true, Hold: hold})
}

func (s *Snapshot) requeueable(job *model.Job) bool {
	return job.Spec.Kind == model.KindBatch && job.Spec.Requeue.Or(s.Config.JobRequeue)
}

// requeuesItself reports that a job goes back in the queue when it ends through no fault of its own.
func (s *Snapshot) requeuesItself(job *model.Job) bool {
	return s.requeueable(job) && (job.Component == nil || job.Component.Offset == 0)
}

func (c *Core) nextAttempt(last *model.Job, hold model.Hold) *model.Job {
	next := *last
	next.Attempt++
	next.State, next.Run, next.Outcome, next.Dependency = model.Pending, nil, nil, nil
	next.Submit, next.Eligible = c.Now, 0
	if last.Hold != model.HeldByAdmin {
		next.Hold = cmp.Or(hold, last.Hold)
	}
	if last.Run != nil && last.Run.Drawn {
		return withoutReservation(&next, false)
	}
	if name := next.Spec.Reservation; name != "" && c.Reservation(name) == nil {
		return withoutReservation(&next, true)
	}
	return &next
}
