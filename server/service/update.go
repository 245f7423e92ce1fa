package service

import (
	"context"

	"sluice/openapi/sluicev1"
	"sluice/scheduler"
	"sluice/scheduler/model"
	"sluice/server/auth"
	"sluice/server/submit"
)

// UpdateJob changes one job.
func (s *Service) UpdateJob(ctx context.Context, id string, update *sluicev1.JobUpdate) error {
	return only(s.UpdateJobs(ctx, &sluicev1.UpdateRequest{Jobs: sluicev1.JobFilter{IDs: []string{id}}, Update: *update}))
}

// UpdateJobs changes jobs.
func (s *Service) UpdateJobs(ctx context.Context, request *sluicev1.UpdateRequest) (*sluicev1.JobResults, error) {
	if _, err := s.authorize(ctx, auth.Change); err != nil {
		return nil, err
	}
	update, err := submit.Update(&request.Update)
	if err != nil {
		return nil, err
	}
	if update.Dependency != nil { // which jobs the scheduler will have forgotten by then cannot be known here
		var ids []model.JobID
		for _, condition := range update.Dependency.Conditions {
			ids = append(ids, condition.Job)
		}
		if update.Past, err = s.pastOf(ctx, ids); err != nil {
			return nil, err
		}
	}
	return s.forEach(ctx, &request.Jobs, onJobs(func(core *scheduler.Core, actor model.Actor, jobs model.JobSelector) error {
		return core.Update(actor, jobs, update)
	}))
}

// pastOf reads what history has for the jobs that a dependency names.
func (s *Service) pastOf(ctx context.Context, ids []model.JobID) (scheduler.Past, error) {
	past := scheduler.Past{}
	for _, id := range ids {
		var job scheduler.PastJob
		for attempt, err := range s.control.History(ctx, model.HistoryQuery{Jobs: []model.JobSelector{{ID: id}}}) {
			if err != nil {
				return nil, err
			}
			job.Add(attempt.Job)
		}
		past[id] = job
	}
	return past, nil
}
