package scheduler

import (
	"fmt"
	"slices"

	"sluice/internal/indexset"
	"sluice/scheduler/model"
)

// MissingHistory asks the caller to look jobs up in history, and to give the command again with Past filled in.
type MissingHistory struct{ IDs []model.JobID }

func (m *MissingHistory) Error() string {
	return fmt.Sprintf("the history of jobs %v is needed", m.IDs)
}

// PastJob is what history has for one id: a job, or the tasks of an array. It is empty for an unknown id.
type PastJob struct{ records []*model.Job }

// Add takes the attempts in history's order, so that the newest of each job is what stays.
func (p *PastJob) Add(job *model.Job) {
	if last := len(p.records) - 1; last >= 0 && p.records[last].ID == job.ID {
		p.records = p.records[:last]
	}
	p.records = append(p.records, job)
}

// Past is history by the ids that a MissingHistory named.
type Past = map[model.JobID]PastJob

// progress is how far the job, task or array that a condition names has come.
type progress struct {
	started, finished, failed bool
	start                     model.Time
}

func (p *progress) include(job *model.Job) {
	p.started = p.started && job.Started()
	p.finished = p.finished && job.Finished()
	p.failed = p.failed || job.Finished() && job.State != model.Completed
	switch {
	case job.Run != nil:
		p.start = max(p.start, job.Run.Start)
	case job.Revoked() && job.Sibling.Started != 0:
		p.start = max(p.start, job.Sibling.Started)
	case job.Outcome != nil:
		p.start = max(p.start, job.Outcome.End)
	}
}

func selectorOf(condition *model.Condition) model.JobSelector {
	selector := model.JobSelector{ID: condition.Job}
	if condition.Task != nil {
		selector.Tasks = indexset.Of(*condition.Task)
	}
	return selector
}

func (s *Snapshot) progressOf(condition *model.Condition, past Past) (p progress, known bool) {
	selector := selectorOf(condition)
	if tally, isArray := s.arrays.Get(condition.Job); isArray && condition.Task == nil {
		p = progress{tally.Pending == 0, tally.Pending+tally.Running == 0, tally.Failed > 0, s.Now}
		for _, job := range s.forgotten(selector, past) {
			p.failed = p.failed || job.State != model.Completed
		}
		return p, true
	}
	records := s.Find(selector)
	if len(records) == 0 {
		records = s.forgotten(selector, past)
	}
	p = progress{started: true, finished: true}
	if len(records) > 0 && records[0].Component != nil {
		records = records[:1] // a heterogeneous job fares as its leader does
	}
	for _, job := range records {
		p.include(job)
	}
	return p, len(records) > 0
}

// forgotten returns the records that a selector names and that only history has.
func (s *Snapshot) forgotten(selector model.JobSelector, past Past) []*model.Job {
	records := past[selector.ID].records
	var newest model.JobKey // where the id has been used twice
	for _, job := range records {
		newest = max(newest, job.Order())
	}
	return slices.DeleteFunc(slices.Clone(records), func(job *model.Job) bool {
		live := s.Job(job.ID)
		return live != nil && live.Key == job.Key || !selector.Matches(job) || job.Component == nil && job.Order() != newest
	})
}

// judge reports that a condition is met, or else notes in it what has been learnt.
func judge(condition *model.Condition, p progress, now model.Time) bool {
	failed := p.failed || condition.SawFailure
	switch condition.Kind {
	case model.After:
		due := p.start.Add(condition.Delay)
		if p.started && due > now {
			condition.Due = due
		}
		return p.started && due <= now
	case model.Expand:
		condition.Failed = p.finished
		return p.started && !p.finished
	case model.AfterOK:
		condition.Failed = failed
		return p.finished && !failed
	case model.AfterNotOK:
		condition.SawFailure, condition.Failed = failed, p.finished && !failed
		return p.finished && failed
	case model.AfterCorr: // for the tasks that have no counterpart
		condition.SawFailure, condition.Failed = failed, p.finished && failed
		return p.finished && !failed
	}
	return p.finished
}

// checkDependency makes sure that every job named is known, and marks those that are arrays.
func (s *Snapshot) checkDependency(asked *model.Dependency, past Past) (*model.Dependency, error) {
	if asked == nil || len(asked.Conditions) == 0 {
		return nil, nil
	}
	checked := &model.Dependency{Any: asked.Any, Conditions: slices.Clone(asked.Conditions)}
	var missing []model.JobID
	for i := range checked.Conditions {
		condition := &checked.Conditions[i]
		if condition.Kind == model.Singleton {
			continue
		}
		if condition.InBulk {
			return nil, model.Refuse(model.InvalidDependency, "the dependency names @%d, which has a meaning only among jobs that are submitted together", condition.Job)
		}
		tally, isArray := s.arrays.Get(condition.Job)
		condition.Array = isArray
		_, known := s.progressOf(condition, past)
		_, lookedUp := past[condition.Job]
		partlyForgotten := isArray && condition.Task == nil && tally.Pending+tally.Running+tally.Finished < tally.Submitted
		switch {
		case !lookedUp && (!known || partlyForgotten):
			missing = append(missing, condition.Job)
		case !known:
			return nil, model.Refuse(model.InvalidDependency, "the dependency %s names job %s, which is neither in the queue nor in history",
				condition.Kind, describeSelector(selectorOf(condition)))
		}
	}
	if len(missing) > 0 {
		slices.Sort(missing)
		return nil, &MissingHistory{slices.Compact(missing)}
	}
	return checked, nil
}

// judgeAfresh decides what can already be decided of the dependency that a saved job was just given.
func (c *Core) judgeAfresh(id model.JobID, past Past) {
	job := c.Job(id)
	if job.Dependency == nil {
		return
	}
	conditions := job.Dependency.Conditions
	judgeRecord := func(record *model.Job) {
		if record.State != model.Pending || record.Dependency == nil {
			return
		}
		edited := *record
		if c.judgeAll(&edited, func(condition *model.Condition) bool {
			if condition.Kind == model.Singleton {
				return c.firstOfName(record)
			}
			progress, known := c.progressOf(condition, past)
			return known && judge(condition, progress, c.Now)
		}) {
			c.save(&edited)
		}
	}
	if job.Array == nil {
		judgeRecord(job)
		return
	}
	for _, condition := range conditions {
		if condition.Kind == model.AfterCorr {
			c.correspondWithFinished(job.Array.ID, condition.Job, past)
		}
	}
	for _, record := range linked(c.waitingTasks, job.Array.ID) {
		judgeRecord(c.Job(record))
	}
}

func (c *Core) correspondWithFinished(array, counterpart model.JobID, past Past) {
	var succeeded, failed []indexset.Span
	selector := model.JobSelector{ID: counterpart}
	for _, task := range append(c.Find(selector), c.forgotten(selector, past)...) {
		switch {
		case task.Array == nil || !task.Finished():
		case task.State == model.Completed:
			succeeded = append(succeeded, task.Array.Indices().Spans()...)
		default:
			failed = append(failed, task.Array.Indices().Spans()...)
		}
	}
	for i, tasks := range []indexset.Set{indexset.FromSpans(succeeded), indexset.FromSpans(failed)} {
		for _, id := range linked(c.waitingTasks, array) {
			c.correspond(c.Job(id), counterpart, tasks, i == 0)
		}
	}
}

// leadsBackTo reports that a dependency would make a job wait, however indirectly, for itself.
func (s *Snapshot) leadsBackTo(job *model.Job, dependency *model.Dependency) bool {
	seen := map[model.JobID]bool{}
	for open := []*model.Dependency{dependency}; len(open) > 0; {
		next := open[len(open)-1]
		open = open[:len(open)-1]
		for _, condition := range next.Conditions {
			if condition.Kind == model.Singleton {
				continue
			}
			for _, other := range s.Find(selectorOf(&condition)) {
				if other.Key == job.Key {
					return true
				}
				if other.State == model.Pending && other.Dependency != nil && !seen[other.ID] {
					seen[other.ID] = true
					open = append(open, other.Dependency)
				}
			}
		}
	}
	return false
}
