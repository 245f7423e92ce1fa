// Package mail tells users of their jobs' progress, as --mail-type asks, through the site's MailProg.
// Mail follows the commit, and what is not yet sent when a controller stops is lost.
package mail

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"sluice/internal/units"
	"sluice/scheduler"
	"sluice/scheduler/model"
	"sluice/server/control"
	"sluice/server/outbox"
)

type mailer struct {
	controller *control.Controller
	box        *outbox.Outbox
	// begun is the unfinished arrays that have had their one mail about starting.
	begun map[model.JobID]bool
	// reminders is the timers of the running jobs that want to hear how much of their time is used.
	reminders map[model.JobKey][]*time.Timer
}

// Watch sends mail for each batch that the controller commits, until ctx ends.
func Watch(ctx context.Context, controller *control.Controller, box *outbox.Outbox) {
	m := &mailer{controller, box, map[model.JobID]bool{}, map[model.JobKey][]*time.Timer{}}
	first := true
	controller.Subscribe(func(batch control.Committed) {
		if first {
			first = false
			m.resume(ctx, batch.Snapshot)
		}
		for _, edit := range batch.Edits {
			if edit.After != nil && (edit.After.Spec.Launch.Text().MailType != "" || m.reminders[edit.After.Key] != nil) {
				m.edited(ctx, batch.Snapshot, edit.Before, edit.After)
			}
		}
		m.finished(batch.Snapshot, batch.Changes.History)
	})
}

func wants(job *model.Job, event string) bool {
	return slices.Contains(strings.Split(job.Spec.Launch.Text().MailType, ","), event)
}

// summarised reports that the job's array is mailed about as a whole.
func summarised(job *model.Job) bool { return job.Array != nil && !wants(job, "ARRAY_TASKS") }

func (m *mailer) resume(ctx context.Context, snapshot *scheduler.Snapshot) {
	for job := range snapshot.Jobs(0) {
		if job.Run == nil || job.Spec.Launch.Text().MailType == "" {
			continue
		}
		m.setReminders(ctx, job, snapshot.Now)
		if summarised(job) && !arrayOver(snapshot, job) {
			m.begun[job.Array.ID] = true
		}
	}
}

func (m *mailer) edited(ctx context.Context, snapshot *scheduler.Snapshot, before, job *model.Job) {
	m.setReminders(ctx, job, snapshot.Now)
	started := job.Run != nil && (before == nil || before.Run == nil || before.Attempt != job.Attempt)
	if started && wants(job, "BEGIN") && (!summarised(job) || !m.begun[job.Array.ID]) {
		m.send(snapshot, job, "Began", ", Queued time "+units.FormatDuration(int64(job.Run.Start-job.Submit)))
		if summarised(job) {
			m.begun[job.Array.ID] = true
		}
	}
	if wants(job, "INVALID_DEPEND") && stranded(snapshot, job) && (before == nil || !stranded(snapshot, before)) {
		m.send(snapshot, job, "Invalid dependency", "")
	}
}

func stranded(snapshot *scheduler.Snapshot, job *model.Job) bool {
	const reason = "DependencyNeverSatisfied"
	if job.Outcome != nil {
		return job.Outcome.Reason == reason
	}
	return job.Dependency != nil && snapshot.Wait(job).Reason == reason
}

// setReminders replaces a job's timers, since any edit may have moved its limit or suspended it.
func (m *mailer) setReminders(ctx context.Context, job *model.Job, now model.Time) {
	for _, timer := range m.reminders[job.Key] {
		timer.Stop()
	}
	delete(m.reminders, job.Key)
	if job.State != model.Running {
		return
	}
	seconds, limited := job.Run.TimeLimit.Number()
	for _, percent := range []int64{50, 80, 90} {
		used := seconds * percent / 100
		left := used - job.Run.Elapsed(now)
		if !limited || left <= 0 || !wants(job, fmt.Sprint("TIME_LIMIT_", percent)) {
			continue
		}
		m.reminders[job.Key] = append(m.reminders[job.Key], time.AfterFunc(time.Duration(left)*time.Second, func() {
			if ctx.Err() == nil {
				m.send(m.controller.Snapshot(), job, fmt.Sprintf("Reached %d%% of time limit", percent), ", Run time "+units.FormatDuration(used))
			}
		}))
	}
}

func arrayOver(snapshot *scheduler.Snapshot, job *model.Job) bool {
	tally, _ := snapshot.Array(job.Array.ID)
	return tally.Pending+tally.Running == 0
}

func (m *mailer) finished(snapshot *scheduler.Snapshot, attempts []*model.Job) {
	var over map[model.JobID]bool
	for _, job := range attempts {
		if job.Spec.Launch.Text().MailType == "" || job.Revoked() {
			continue
		}
		ran := ", Run time " + runTime(job)
		if job.State == model.Timeout && wants(job, "TIME_LIMIT") {
			m.send(snapshot, job, "Reached time limit", ran)
		}
		switch {
		case job.Outcome.Requeue:
			if wants(job, "REQUEUE") {
				m.send(snapshot, job, "Requeued", ran)
			}
		case !summarised(job):
			m.ended(snapshot, job, job.State != model.Completed, fmt.Sprintf("%s, %s, ExitCode %d", ran, job.State, exitOf(job).Code))
		case arrayOver(snapshot, job) && !over[job.Array.ID]:
			if over == nil {
				over = map[model.JobID]bool{}
			}
			over[job.Array.ID] = true
			delete(m.begun, job.Array.ID)
			tally, _ := snapshot.Array(job.Array.ID)
			m.ended(snapshot, job, tally.Failed > 0, fmt.Sprintf(", %d of its last %d tasks failed", tally.Failed, tally.Finished))
		}
	}
}

func (m *mailer) ended(snapshot *scheduler.Snapshot, job *model.Job, failed bool, detail string) {
	switch {
	case failed && wants(job, "FAIL"):
		m.send(snapshot, job, "Failed", detail)
	case wants(job, "END"):
		m.send(snapshot, job, "Ended", detail)
	}
}
