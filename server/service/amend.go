package service

import (
	"cmp"
	"context"
	"slices"

	"sluice/internal/jobopts"
	"sluice/openapi/sluicev1"
	"sluice/scheduler"
	"sluice/scheduler/model"
	"sluice/server/auth"
	"sluice/server/view"
)

// maxAmended bounds one amendment, which is one transaction.
const maxAmended = 10_000

// AmendHistory changes the notes in the records of finished jobs.
func (s *Service) AmendHistory(ctx context.Context, request *sluicev1.AmendRequest) (*sluicev1.JobResults, error) {
	caller, err := s.authorize(ctx, auth.Change)
	if err != nil {
		return nil, err
	}
	amendment, err := amendmentOf(request)
	if err != nil {
		return nil, err
	}
	s.amending.Lock()
	defer s.amending.Unlock()
	past, err := s.recordsToAmend(ctx, caller, request)
	switch {
	case err != nil:
	case request.DryRun:
		err = s.control.Snapshot().CheckAmendment(caller.Actor, past, amendment)
	default:
		err = s.control.Do(ctx, func(core *scheduler.Core) error { return core.Amend(caller.Actor, past, amendment) })
	}
	if err != nil {
		return nil, err
	}
	results := make([]sluicev1.JobResult, len(past))
	for i, job := range past {
		results[i] = sluicev1.JobResult{Job: view.Label(job), ID: uint32(job.ID)}
	}
	return &sluicev1.JobResults{Results: results}, nil
}

func amendmentOf(r *sluicev1.AmendRequest) (*scheduler.Amendment, error) {
	amendment := &scheduler.Amendment{Comment: r.Comment, AdminComment: r.AdminComment, SystemComment: r.SystemComment, Extra: r.Extra, WCKey: r.WCKey}
	for _, text := range []*string{r.Comment, r.AdminComment, r.SystemComment, r.Extra, r.WCKey} {
		if text != nil && len(*text) > jobopts.MaxText {
			return nil, model.Refuse(model.TooLarge, "%.20q... has %d bytes, and the limit is %d", *text, len(*text), jobopts.MaxText)
		}
	}
	if r.DerivedExitCode != nil || r.DerivedExitSignal != nil {
		exit := model.Exit{Code: *cmp.Or(r.DerivedExitCode, new(int32)), Signal: *cmp.Or(r.DerivedExitSignal, new(int32))}
		if exit.Code < 0 || exit.Code > 255 || exit.Signal < 0 || exit.Signal > 127 {
			return nil, model.Refuse(model.InvalidRequest, "the derived exit code %d:%d is not between 0:0 and 255:127", exit.Code, exit.Signal)
		}
		amendment.DerivedExit = &exit
	}
	if *amendment == (scheduler.Amendment{}) {
		return nil, model.Refuse(model.InvalidRequest, "nothing is to be changed; give a comment, extra text, a wckey or a derived exit code")
	}
	return amendment, nil
}

func (s *Service) recordsToAmend(ctx context.Context, caller *auth.Caller, r *sluicev1.AmendRequest) ([]*model.Job, error) {
	f, err := s.newFilter(ctx, &sluicev1.ListJobsParams{IDs: r.IDs, Users: r.Users, WCKeys: r.WCKeys})
	if err != nil {
		return nil, err
	}
	if len(f.query.Jobs)+len(f.query.WCKeys) == 0 {
		return nil, model.Refuse(model.InvalidRequest, "say which jobs to change, by id or by wckey")
	}
	f.query.From = model.Time(r.Since)
	snapshot := s.control.Snapshot()
	var past []*model.Job
	for attempt, err := range lastOfEachID(s.control.History(ctx, f.query)) {
		job := attempt.Job
		switch {
		case err != nil:
			return nil, err
		case !sees(caller, snapshot, job):
		case r.Since != 0 && (job.Run == nil || job.Run.Start < model.Time(r.Since)), r.Until != 0 && job.Outcome.End >= model.Time(r.Until):
		case namesOnlyPartOf(f.query.Jobs, job):
			return nil, model.Refuse(model.Conflict, "the tasks %s never started and have one record, so they change together", view.Label(job))
		case len(past) == maxAmended:
			return nil, model.Refuse(model.TooLarge, "more than %d jobs match; narrow them by time", maxAmended)
		default:
			past = append(past, job)
		}
	}
	return past, nil
}

func namesOnlyPartOf(selectors []model.JobSelector, job *model.Job) bool {
	return job.Count() > 1 && len(selectors) > 0 && !slices.ContainsFunc(selectors, func(s model.JobSelector) bool {
		return s.Matches(job) && narrow(job, s.Tasks).Count() == job.Count()
	})
}
