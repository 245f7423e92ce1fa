package service

import (
	"context"
	"iter"
	"math"
	"slices"

	"sluice/openapi/sluicev1"
	"sluice/scheduler"
	"sluice/scheduler/model"
	"sluice/server/auth"
)

// Jobs lists the queue.
func (s *Service) Jobs(ctx context.Context, params sluicev1.ListJobsParams) (*Listing, error) {
	caller, err := s.authorize(ctx, auth.Read)
	if err != nil {
		return nil, err
	}
	f, err := newFilter(ctx, &params)
	if err != nil {
		return nil, err
	}
	snapshot := s.control.Snapshot()
	listing, err := newListing(caller, snapshot, &params, f, false)
	if err != nil {
		return nil, err
	}
	var jobs iter.Seq[*model.Job]
	jobs, listing.Unknown = listing.candidates(snapshot, f)
	matches := f.inQueue()
	listing.attempts = func(yield func(model.Attempt, error) bool) {
		for job := range jobs {
			if sees(caller, snapshot, job) && matches(job) && !yield(s.attemptOf(ctx, job, listing.fields.NeedSteps())) {
				return
			}
		}
	}
	return listing, nil
}

// candidates yields, in the listing's order, the fewest jobs of a snapshot that hold all that could match.
func (l *Listing) candidates(snapshot *scheduler.Snapshot, f *filter) (jobs iter.Seq[*model.Job], unknown []string) {
	switch {
	case len(f.targets) > 0:
	case l.params.NewestFirst && l.from != nil:
		return snapshot.JobsDown(l.from.id + 1), nil
	case l.params.NewestFirst:
		return snapshot.JobsDown(math.MaxUint32), nil
	case l.from != nil:
		return snapshot.Jobs(l.from.id - 1), nil
	default:
		return snapshot.Jobs(0), nil
	}
	var found []*model.Job
	tried := map[string]bool{}
	for _, wanted := range f.targets {
		if tried[wanted.text] {
			continue
		}
		tried[wanted.text] = true
		named := findSeen(l.caller, snapshot, wanted.JobSelector)
		if found = append(found, named...); len(named) == 0 {
			unknown = append(unknown, wanted.text)
		}
		if len(found) > 2*snapshot.Len() { // ids that overlap must not cost memory
			found = distinct(found)
		}
	}
	if found = distinct(found); l.params.NewestFirst {
		slices.Reverse(found)
	}
	return slices.Values(found), unknown
}

func distinct(jobs []*model.Job) []*model.Job {
	slices.SortFunc(jobs, model.CompareAttempts)
	return slices.Compact(jobs)
}

// attemptOf adds to a job of the snapshot its finished steps, where they are wanted and it has some.
func (s *Service) attemptOf(ctx context.Context, job *model.Job, withSteps bool) (attempt model.Attempt, err error) {
	attempt.Job = job
	if withSteps && job.Run != nil && int(job.Run.NextStep) > len(job.Run.Steps) {
		attempt.Steps, err = s.control.Steps(ctx, job.Key, job.Attempt)
	}
	return attempt, err
}
