package scheduler

import "sluice/scheduler/model"

// Suspend stops the processes of running jobs. Their time limits stand still meanwhile.
func (c *Core) Suspend(actor model.Actor, selector model.JobSelector) error {
	return c.editEach(actor, selector, model.AccessDenied, func(job *model.Job) error {
		if err := checkSuspension(actor, job, model.Running); err != nil {
			return err
		}
		job.State, job.Run = model.Suspended, new(*job.Run)
		job.Run.SuspendedAt = c.Now
		return nil
	})
}

// Resume lets suspended jobs go on.
func (c *Core) Resume(actor model.Actor, selector model.JobSelector) error {
	return c.editEach(actor, selector, model.AccessDenied, func(job *model.Job) error {
		if err := checkSuspension(actor, job, model.Suspended); err != nil {
			return err
		}
		job.State, job.Run = model.Running, resumed(job.Run, c.Now)
		return nil
	})
}

func checkSuspension(actor model.Actor, job *model.Job, from model.State) error {
	if !overrules(actor, job) {
		return model.Refuse(model.AccessDenied, "only an operator or a coordinator may suspend or resume job %d", job.ID)
	}
	if err := requireActive(job, model.AlreadyDone); err != nil {
		return err
	}
	if job.State != from {
		return model.Refuse(model.Conflict, "job %d is already %s", job.ID, job.State)
	}
	return nil
}

func resumed(run *model.Run, at model.Time) *model.Run {
	going := *run
	going.SuspendedFor += max(int64(at-run.SuspendedAt), 0)
	going.SuspendedAt = 0
	return &going
}
