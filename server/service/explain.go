package service

import (
	"cmp"
	"context"
	"fmt"

	"sluice/openapi/sluicev1"
	"sluice/scheduler/model"
	"sluice/server/view"
)

// ExplainJob says why a job waits, or how it ended.
func (s *Service) ExplainJob(ctx context.Context, id string) (*sluicev1.Explanation, error) {
	found, err := s.lookUp(ctx, id, false)
	if err != nil {
		return nil, err
	}
	job := found.Job
	explanation := &sluicev1.Explanation{Job: view.Label(job), State: view.QueueState(job), Reason: "None"}
	switch {
	case job.State == model.Pending:
		wait := found.snapshot.Wait(job)
		explanation.Reason, explanation.Summary, explanation.Stuck = wait.Reason, wait.Detail, wait.Stuck
		if private := found.snapshot.Config.Private; found.caller.Role >= model.RoleOperator || !private.Jobs && !private.Usage && !private.Users {
			if users := found.snapshot.LimitUsers(job); users != "" {
				explanation.Summary += " (held by " + users + ")"
			}
		}
		explanation.ExpectedStartTime = int64(found.snapshot.ExpectedStart(job))
	case job.Outcome == nil:
		explanation.Summary = fmt.Sprintf("it has started, and has run for %d s", job.Run.Elapsed(now()))
	default:
		explanation.Reason, explanation.Summary = cmp.Or(job.Outcome.Reason, "None"), cmp.Or(job.Outcome.Detail, describeEnd(job))
	}
	return explanation, nil
}

func describeEnd(job *model.Job) string {
	switch outcome := job.Outcome; {
	case outcome.By != nil:
		return "it was ended by " + outcome.By.Name
	case job.State == model.Timeout:
		return "it reached its time limit"
	case outcome.Exit == nil:
		return "it ended as " + job.State.String()
	case outcome.Exit.Signal != 0:
		return fmt.Sprintf("its script was killed by signal %d", outcome.Exit.Signal)
	}
	return fmt.Sprintf("its script exited with code %d", job.Outcome.Exit.Code)
}
