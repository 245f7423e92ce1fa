package submit

import (
	"context"
	"errors"
	"iter"

	"sluice/scheduler"
	"sluice/scheduler/model"
)

// History is where finished jobs are looked up.
type History func(context.Context, model.HistoryQuery) iter.Seq2[model.Attempt, error]

// WithHistory gives a command that may depend on jobs long gone. While the scheduler asks for the history
// of some, it looks those up and gives the command again. So the writer never waits for the database.
func WithHistory(ctx context.Context, history History, command func(scheduler.Past) error) error {
	var past scheduler.Past
	for {
		err := command(past)
		missing, isMissing := errors.AsType[*scheduler.MissingHistory](err)
		if !isMissing {
			return err
		}
		if past == nil {
			past = scheduler.Past{}
		}
		if err := LookUp(ctx, history, missing.IDs, past); err != nil {
			return err
		}
	}
}

// LookUp adds to past what history has for some ids.
func LookUp(ctx context.Context, history History, ids []model.JobID, past scheduler.Past) error {
	var query model.HistoryQuery
	found := make(map[model.JobID]*scheduler.PastJob, len(ids))
	for _, id := range ids {
		query.Jobs, found[id] = append(query.Jobs, model.JobSelector{ID: id}), &scheduler.PastJob{}
	}
	for attempt, err := range history(ctx, query) {
		if err != nil {
			return err
		}
		job := attempt.Job
		if own := found[job.ID]; own != nil {
			own.Add(job)
		}
		if group := found[job.GroupID()]; group != nil && job.GroupID() != job.ID {
			group.Add(job)
		}
	}
	for id, job := range found {
		past[id] = *job
	}
	return nil
}
