package service

import (
	"context"
	"errors"
	"math"

	"sluice/openapi/sluicev1"
	"sluice/scheduler"
	"sluice/scheduler/model"
	"sluice/server/auth"
	"sluice/server/problem"
	"sluice/server/view"
)

// bulkSlice is about how many records one command of a bulk call acts on, so that others get the writer in between.
const bulkSlice = 4096

// An action is a command on the jobs of one id.
type action func(core *scheduler.Core, actor model.Actor, wanted target) error

// A bulk is an action on all that a filter finds.
type bulk struct {
	act    action
	caller *auth.Caller
	// matches is nil where the filter is only ids.
	matches func(*model.Job) bool
	// A refusal is reported for a job that was named by its id or by its owner.
	byID, byUser bool
	results      []sluicev1.JobResult
	// missing is the scheduler's call for history, which it makes before it changes the first job.
	missing *scheduler.MissingHistory
}

func (s *Service) forEach(ctx context.Context, jobs *sluicev1.JobFilter, act action) (*sluicev1.JobResults, error) {
	caller, err := s.authorize(ctx, auth.Change)
	if err != nil {
		return nil, err
	}
	f, err := s.actionFilter(ctx, jobs)
	if err != nil {
		return nil, err
	}
	b := bulk{act: act, caller: caller, byID: len(f.targets) > 0, byUser: len(jobs.Users) > 0, results: []sluicev1.JobResult{}}
	if f.criteria > 0 {
		inQueue := f.inQueue()
		b.matches = func(job *model.Job) bool {
			return inQueue(job) && (f.states != nil || !job.State.Ended() || job.Outcome.Requeue)
		}
	} else if !b.byID {
		return nil, model.Refuse(model.InvalidRequest, "the filter is empty; give job ids, or something to match such as a user")
	}
	if !b.byID {
		f.targets = b.search(s.control.Snapshot())
	}
	for rest, begun := f.targets, false; len(rest) > 0; begun = true {
		err := s.control.Do(ctx, func(core *scheduler.Core) error {
			rest = b.applySome(core, rest)
			return nil
		})
		switch {
		case err != nil && begun:
			return nil, model.Refuse(problem.Undecided, "only some of the jobs were reached: %s", problem.Of(err).Detail)
		case err != nil:
			return nil, err
		case b.missing != nil:
			return nil, b.missing
		}
	}
	return &sluicev1.JobResults{Results: b.results}, nil
}

func (s *Service) actionFilter(ctx context.Context, jobs *sluicev1.JobFilter) (*filter, error) {
	return s.newFilter(ctx, &sluicev1.ListJobsParams{
		IDs: jobs.IDs, Users: jobs.Users, Groups: jobs.Groups, Accounts: jobs.Accounts, Partitions: jobs.Partitions, QOS: jobs.QOS,
		Names: jobs.Names, States: jobs.States, Reservations: jobs.Reservations, WCKeys: jobs.WCKeys, Licenses: jobs.Licenses, Nodes: jobs.Nodes,
	})
}

// applySome does one slice of the work, and returns the targets that are left.
func (b *bulk) applySome(core *scheduler.Core, targets []target) []target {
	for work := int64(0); work < bulkSlice && len(targets) > 0 && b.missing == nil; targets = targets[1:] {
		b.apply(core, targets[0])
		work += recordsBehind(&core.Snapshot, targets[0].JobSelector)
	}
	return targets
}

// search runs off the writer. It goes newest first, so that a job is cancelled before the end of one that it
// depends on can start it.
func (b *bulk) search(snapshot *scheduler.Snapshot) []target {
	var targets []target
	for job := range snapshot.JobsDown(math.MaxUint32) {
		if sees(b.caller, snapshot, job) && !job.Revoked() && b.matches(job) {
			targets = append(targets, target{JobSelector: selectorOf(job)})
		}
	}
	return targets
}

// apply matches again on the writer, since a job that was pending in the search may have started.
func (b *bulk) apply(core *scheduler.Core, wanted target) {
	if job := wanted.recordIn(&core.Snapshot); job == nil || !sees(b.caller, &core.Snapshot, job) {
		if b.byID {
			b.record(wanted, wanted.ID, wanted.unknown())
		}
		return
	}
	if b.matches == nil {
		b.record(wanted, wanted.ID, b.act(core, b.caller.Actor, wanted))
		return
	}
	for _, job := range core.Find(wanted.JobSelector) {
		if !job.Revoked() && !b.matches(job) { // the cluster that has the job applies the filter
			continue
		}
		job = narrow(job, wanted.Tasks)
		part := target{view.Label(job), selectorOf(job), wanted.step}
		if job.Component != nil && job.State == model.Pending {
			if job.Component.Offset > 0 {
				continue
			}
			part.Offset = nil // a heterogeneous job waits as one, under its leader
		}
		err := b.act(core, b.caller.Actor, part)
		if err == nil || b.byID || b.byUser || b.caller.Oversees(job.Spec.User.UID) {
			b.record(part, job.ID, err)
		}
	}
}

func (b *bulk) record(wanted target, id model.JobID, err error) {
	result := sluicev1.JobResult{Job: wanted.text, ID: uint32(id)}
	if err != nil && !errors.As(err, &b.missing) {
		result.Error = problem.Of(err)
	}
	b.results = append(b.results, result)
}

// only turns the results of a call on one id into that id's error.
func only(results *sluicev1.JobResults, err error) error {
	if err == nil && results.Results[0].Error != nil {
		return results.Results[0].Error
	}
	return err
}

// recordsBehind is at least 1, and otherwise about how many records a selector names.
func recordsBehind(snapshot *scheduler.Snapshot, selector model.JobSelector) int64 {
	tally, _ := snapshot.Array(selector.ID)
	count := tally.Pending + tally.Running + tally.Finished
	if !selector.Tasks.IsEmpty() {
		count = min(count, selector.Tasks.Len())
	}
	return max(count, 1)
}
