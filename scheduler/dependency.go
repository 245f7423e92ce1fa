package scheduler

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tidwall/btree"

	"sluice/internal/indexset"
	"sluice/scheduler/model"
)

// A link ties one job id to another in an index.
type link struct{ from, to model.JobID }

func (a link) less(b link) bool { return a.from < b.from || a.from == b.from && a.to < b.to }

func linked(links *btree.BTreeG[link], from model.JobID) []model.JobID {
	var ids []model.JobID
	links.Ascend(link{from: from}, func(l link) bool {
		if l.from == from {
			ids = append(ids, l.to)
		}
		return l.from == from
	})
	return ids
}

// awaited is what a condition waits for: a job, a whole array, or one task of an array.
type awaited struct {
	job  model.JobID
	task int64 // or wholeJob
}

const wholeJob = -1

// A dependent is a job that waits for something. One that waits for a whole array is only looked at when
// the array's tally decides something, so a wide fan behind a long array costs their sum and not their product.
type dependent struct {
	on      awaited
	perTask bool // aftercorr, which every task's end may concern
	job     model.JobID
}

func (a dependent) less(b dependent) bool {
	switch {
	case a.on != b.on:
		return a.on.job < b.on.job || a.on.job == b.on.job && a.on.task < b.on.task
	case a.perTask != b.perTask:
		return a.perTask
	}
	return a.job < b.job
}

func (c *Core) moveDependency(before, after *model.Job) {
	id := cmp.Or(after, before).ID
	moveConditions(before.Conditions(), after.Conditions(), func(condition *model.Condition, sign int64) {
		toggle(c.followers, link{condition.Job, id}, sign)
	})
	moveConditions(awaitedConditions(before), awaitedConditions(after), func(condition *model.Condition, sign int64) {
		c.indexCondition(id, condition, sign)
	})
}

// moveConditions touches only those that changed, since a job may wait for thousands that end one by one.
func moveConditions(gone, all []model.Condition, index func(*model.Condition, int64)) {
	come := all
	for len(gone) > 0 && len(come) > 0 && gone[0] == come[0] {
		gone, come = gone[1:], come[1:]
	}
	for len(gone) > 0 && len(come) > 0 && gone[len(gone)-1] == come[len(come)-1] {
		gone, come = gone[:len(gone)-1], come[:len(come)-1]
	}
	for i := range gone {
		index(&gone[i], -1)
	}
	for i := range come {
		index(&come[i], +1)
	}
	// Several conditions on one job share an entry, which those that stay still need.
	for i := 0; len(gone) > 0 && i < len(all); i++ {
		if len(gone) > 1 || all[i].Job == gone[0].Job {
			index(&all[i], +1)
		}
	}
}

func awaitedConditions(job *model.Job) []model.Condition {
	if job == nil || job.State != model.Pending {
		return nil
	}
	return job.Conditions()
}

func (c *Core) indexCondition(id model.JobID, condition *model.Condition, sign int64) {
	if condition.Kind == model.Singleton || condition.Failed || condition.Due != 0 {
		return
	}
	entry := dependent{awaited{condition.Job, wholeJob}, condition.Kind == model.AfterCorr, id}
	if condition.Task != nil {
		entry.on.task = int64(*condition.Task)
	}
	toggle(c.dependents, entry, sign)
}

func dependencyDue(job *model.Job) model.Time {
	due := never
	for _, condition := range job.Conditions() {
		if condition.Due != 0 {
			due = min(due, condition.Due)
		}
	}
	return due
}

// informDependents reconsiders the jobs that wait for one that has just started or ended.
func (c *Core) informDependents(moved *model.Job) {
	if moved.Finished() {
		c.wakeSingleton(moved.Spec)
	}
	if c.dependents.Len() == 0 || moved.Completing() {
		return
	}
	var concerned []model.JobID
	array := moved.Array
	if array == nil || array.ID != moved.ID {
		concerned = c.dependentsOn(moved.ID, wholeJob, wholeJob, false)
	}
	if array != nil {
		if c.turnsArray(moved) {
			concerned = append(concerned, c.dependentsOn(array.ID, wholeJob, wholeJob, false)...)
		}
		for _, span := range array.Indices().Spans() {
			concerned = append(concerned, c.dependentsOn(array.ID, int64(span.First), int64(span.Last), false)...)
		}
	}
	for _, id := range concerned {
		if job := c.Job(id); job.State == model.Pending && job.Dependency != nil {
			c.reconsider(job, moved)
		}
	}
}

// informCounterparts settles aftercorr for the tasks that wait for those that have just ended.
func (c *Core) informCounterparts(moved *model.Job) {
	if moved.Array == nil || !moved.Finished() {
		return
	}
	for _, id := range c.dependentsOn(moved.Array.ID, wholeJob, wholeJob, true) {
		if job := c.Job(id); job.Array != nil {
			c.correspond(job, moved.Array.ID, moved.Array.Indices(), moved.State == model.Completed)
		}
	}
}

func (c *Core) dependentsOn(id model.JobID, firstTask, lastTask int64, onlyPerTask bool) (found []model.JobID) {
	c.dependents.Ascend(dependent{on: awaited{id, firstTask}, perTask: true}, func(d dependent) bool {
		within := d.on.job == id && d.on.task <= lastTask && (d.perTask || !onlyPerTask)
		if within {
			found = append(found, d.job)
		}
		return within
	})
	return found
}

// turnsArray reports that a task's move may decide a condition on its whole array.
func (c *Core) turnsArray(moved *model.Job) bool {
	tally, _ := c.arrays.Get(moved.Array.ID)
	if moved.Finished() {
		return moved.State != model.Completed || tally.Pending == 0 && (tally.Running == 0 || moved.Run == nil)
	}
	return tally.Pending == 0
}

// reconsider judges a job's conditions again, after the move of some job or, with nil, after a time.
func (c *Core) reconsider(job, moved *model.Job) {
	edited := *job
	changed := c.judgeAll(&edited, func(condition *model.Condition) bool {
		if condition.Kind == model.Singleton {
			return c.firstOfName(job)
		}
		concerned := moved != nil && (condition.Job == moved.ID || condition.Job == moved.GroupID())
		if !concerned || condition.Due != 0 {
			return condition.Due != 0 && condition.Due <= c.Now
		}
		progress, known := c.progressOf(condition, nil)
		return known && judge(condition, progress, c.Now)
	})
	if changed {
		c.save(&edited)
	}
}

// correspond settles aftercorr on an array for those of a record's tasks whose counterparts have finished.
func (c *Core) correspond(job *model.Job, array model.JobID, tasks indexset.Set, succeeded bool) {
	corresponds := func(condition model.Condition) bool {
		return condition.Kind == model.AfterCorr && condition.Job == array && !condition.Failed
	}
	if !slices.ContainsFunc(awaitedConditions(job), corresponds) || tasks.Intersect(job.Array.Indices()).IsEmpty() {
		return
	}
	// If no id is free the tasks stay folded, and wait for the whole array.
	_ = c.editPart(job, tasks, func(part *model.Job) error {
		c.judgeAll(part, func(condition *model.Condition) bool {
			if !corresponds(*condition) {
				return false
			}
			condition.Failed = !succeeded
			return succeeded
		})
		return nil
	})
}

// judgeAll drops from an unsaved job the conditions that are met, and cancels it if it can never run and asked
// for that. The judge may mark the condition that it is given.
func (c *Core) judgeAll(job *model.Job, met func(*model.Condition) bool) (changed bool) {
	dependency := job.Dependency
	left := make([]model.Condition, 0, len(dependency.Conditions))
	for _, condition := range dependency.Conditions {
		if condition.Failed || !met(&condition) {
			left = append(left, condition)
		}
	}
	if len(left) == 0 || dependency.Any && len(left) < len(dependency.Conditions) {
		job.Dependency = nil
		return true
	}
	job.Dependency = &model.Dependency{Any: dependency.Any, Conditions: left}
	if failed, hopeless := neverSatisfied(job.Dependency); hopeless && job.Spec.KillOnInvalidDep.Or(c.Config.Scheduling.KillInvalidDepend) {
		detail := fmt.Sprintf("its dependency %s:%d can never be met", failed.Kind, failed.Job)
		*job = *c.ended(job, model.Cancelled, model.Outcome{Reason: "DependencyNeverSatisfied", Detail: detail})
		return true
	}
	return !slices.Equal(left, dependency.Conditions)
}

func neverSatisfied(dependency *model.Dependency) (model.Condition, bool) {
	var failed []model.Condition
	for _, condition := range dependency.Conditions {
		if condition.Failed {
			failed = append(failed, condition)
		}
	}
	if len(failed) == 0 || dependency.Any && len(failed) < len(dependency.Conditions) {
		return model.Condition{}, false
	}
	return failed[0], true
}
