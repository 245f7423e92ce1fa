package service

import (
	"context"
	"math"
	"slices"

	"sluice/openapi/sluicev1"
	"sluice/scheduler/model"
)

// Schedule is the jobs that end soonest and those that should start soonest.
type Schedule struct {
	Running, Planned           []sluicev1.Job
	RunningCount, PlannedCount int
}

// GetSchedule finds, in one pass, as many running and as many planned jobs as the filter's limit.
func (s *Service) GetSchedule(ctx context.Context, params sluicev1.ListJobsParams) (*Schedule, error) {
	b, err := s.browser(ctx, &Browse{Filter: params})
	if err != nil {
		return nil, err
	}
	running := leaders[ranked]{count: params.Limit, compare: compareRanked}
	planned := running
	for job := range b.Jobs(0) {
		switch {
		case job.State == model.Pending:
			if start := b.ExpectedStart(job); start != 0 && b.wanted(job) {
				planned.offer(ranked{job: job, number: int64(start), id: job.ID})
			}
		case job.State.Active() && b.wanted(job):
			end, limited := job.Run.Deadline()
			if !limited {
				end = math.MaxInt64
			}
			running.offer(ranked{job: job, number: int64(end), id: job.ID})
		}
	}
	shown := func(best *leaders[ranked]) []sluicev1.Job {
		jobs := slices.Grow([]sluicev1.Job(nil), params.Limit)
		for _, item := range best.sorted() {
			jobs = append(jobs, b.row(item.job).Job)
		}
		return jobs
	}
	return &Schedule{shown(&running), shown(&planned), running.offered, planned.offered}, nil
}
