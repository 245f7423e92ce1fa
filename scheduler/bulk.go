package scheduler

import (
	"errors"
	"fmt"
	"slices"

	"sluice/scheduler/model"
)

// Bulk is submissions of one user that are queued together or not at all. Their own Key, Past and TestOnly are not read.
type Bulk struct {
	Submissions []Submission
	Key         string
	Past        Past
	TestOnly    bool
}

// SubmitBulk queues every submission, under consecutive ids. It returns a receipt for each; after a repeat
// those have only their ids.
func (c *Core) SubmitBulk(bulk Bulk) ([]Receipt, error) {
	if len(bulk.Submissions) == 0 {
		return nil, model.Refuse(model.InvalidRequest, "the submission asks for no job")
	}
	size := 0
	for i := range bulk.Submissions {
		size += len(bulk.Submissions[i].Parts)
	}
	var retryKey model.Digest
	if bulk.Key != "" && !bulk.TestOnly {
		retryKey = model.NewContent(bulk.Submissions[0].Actor.UID, []byte(bulk.Key)).Digest
		if first, seen := c.retries.byKey[retryKey]; seen {
			return bulk.number(make([]Receipt, len(bulk.Submissions)), first.job), first.check(bulk.Key, bulk.Submissions[0].Script, uint32(size))
		}
	}
	first, free := c.findFreeIDs(size)
	if !free {
		return nil, c.refuseNoID()
	}
	receipts, err := c.draftBulk(&bulk, first)
	if err != nil || bulk.TestOnly {
		return receipts, err
	}
	c.newIDs(size)
	receipts[0].Jobs[0].RetryKey, receipts[0].Jobs[0].BulkSize = retryKey, uint32(size)
	for i := range receipts {
		c.saveNew(&bulk.Submissions[i], &receipts[i])
	}
	for i := range receipts {
		c.judgeNew(&receipts[i], bulk.Past)
	}
	return receipts, nil
}

func (b *Bulk) number(receipts []Receipt, id model.JobID) []Receipt {
	for i := range receipts {
		receipts[i].ID = id
		id += model.JobID(len(b.Submissions[i].Parts))
	}
	return receipts
}

// draftBulk makes every check. It asks for all the history that is missing at once.
func (c *Core) draftBulk(bulk *Bulk, first model.JobID) ([]Receipt, error) {
	receipts := bulk.number(make([]Receipt, len(bulk.Submissions)), first)
	var missing []model.JobID
	jobs := make([]*model.Job, 0, len(receipts))
	for i := range receipts {
		err := c.draftInBulk(bulk, receipts, i)
		if unknown, is := errors.AsType[*MissingHistory](err); is {
			missing = append(missing, unknown.IDs...)
		} else if err != nil {
			return nil, fmt.Errorf("jobs[%d]: %w", i, err)
		}
		jobs = append(jobs, receipts[i].Jobs...)
	}
	if len(missing) > 0 {
		slices.Sort(missing)
		return nil, &MissingHistory{slices.Compact(missing)}
	}
	return receipts, c.checkRoom(jobs)
}

func (c *Core) draftInBulk(bulk *Bulk, receipts []Receipt, at int) error {
	submission := bulk.Submissions[at]
	asked := submission.Parts
	submission.Past, submission.Parts = bulk.Past, slices.Clone(asked)
	for i, part := range asked {
		if part.Dependency != nil {
			outside := slices.DeleteFunc(slices.Clone(part.Dependency.Conditions), func(c model.Condition) bool { return c.InBulk })
			submission.Parts[i].Dependency = &model.Dependency{Conditions: outside}
		}
	}
	drafted, err := c.draftParts(&submission)
	if err != nil {
		return err
	}
	receipts[at].Jobs, receipts[at].Warnings = drafted.Jobs, drafted.Warnings
	for i, job := range drafted.Jobs {
		if asked[i].Dependency != nil {
			if job.Dependency, err = bulk.resolve(asked[i].Dependency, job.Dependency, receipts[:at]); err != nil {
				return err
			}
		}
	}
	return nil
}

// resolve gives ids to the conditions that name earlier submissions, and takes the others from outside in turn.
func (b *Bulk) resolve(asked, outside *model.Dependency, earlier []Receipt) (*model.Dependency, error) {
	resolved, next := &model.Dependency{Any: asked.Any, Conditions: slices.Clone(asked.Conditions)}, 0
	for i, condition := range asked.Conditions {
		if !condition.InBulk {
			resolved.Conditions[i] = outside.Conditions[next]
			next++
			continue
		}
		if int64(condition.Job) >= int64(len(earlier)) {
			return nil, model.Refuse(model.InvalidDependency, "the dependency names @%d, which is not earlier in the list", condition.Job)
		}
		tasks := b.Submissions[condition.Job].Parts[0].Array
		if condition.Task != nil && !tasks.Has(*condition.Task) {
			return nil, model.Refuse(model.InvalidDependency, "the dependency names task %d of @%d, which has no such task", *condition.Task, condition.Job)
		}
		condition.InBulk, condition.Job, condition.Array = false, earlier[condition.Job].ID, !tasks.IsEmpty()
		resolved.Conditions[i] = condition
	}
	return resolved, nil
}
