// Package jobscripts runs PrologSlurmctld and EpilogSlurmctld, as the controller's user.
//
// That a prolog is due is stored with the job, so a new leader runs it again. An epilog follows the commit
// of its job's end, and one that has not run when a controller stops is lost.
package jobscripts

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"strings"
	"time"

	"sluice/internal/filepattern"
	"sluice/openapi/agentv1"
	"sluice/scheduler"
	"sluice/scheduler/model"
	"sluice/server/agenthub"
	"sluice/server/control"
	"sluice/server/outbox"
)

type runner struct {
	ctx        context.Context
	controller *control.Controller
	box        *outbox.Outbox
}

// Watch runs the scripts for each batch that the controller commits, until ctx ends.
func Watch(ctx context.Context, controller *control.Controller, box *outbox.Outbox) {
	r, first := runner{ctx, controller, box}, true
	controller.Subscribe(func(batch control.Committed) {
		if first {
			first = false
			for job := range batch.Snapshot.Jobs(0) {
				if job.AwaitsProlog() {
					go r.prolog(batch.Snapshot, job)
				}
			}
			return
		}
		for _, edit := range batch.Edits {
			before, job := edit.Before, edit.After
			if job != nil && job.AwaitsProlog() && (before == nil || !before.AwaitsProlog() || before.Attempt != job.Attempt) {
				go r.prolog(batch.Snapshot, job)
			}
		}
		if len(batch.Snapshot.Config.Scripts.EpilogSlurmctld) > 0 {
			for _, job := range batch.Changes.History {
				if job.Run != nil {
					go r.epilog(batch.Snapshot, job)
				}
			}
		}
	})
}

func (r runner) prolog(snapshot *scheduler.Snapshot, job *model.Job) {
	var failure string
	if err := r.run(snapshot.Config.Scripts.PrologSlurmctld, snapshot, environment(snapshot, job, "prolog")); err != nil {
		failure = err.Error()
	}
	outbox.Persist(r.ctx, func() error {
		return r.controller.Do(r.ctx, func(core *scheduler.Core) error {
			core.PrologEnded(job, failure)
			return nil
		})
	})
}

func (r runner) epilog(snapshot *scheduler.Snapshot, job *model.Job) {
	if err := r.run(snapshot.Config.Scripts.EpilogSlurmctld, snapshot, environment(snapshot, job, "epilog")); err != nil && r.ctx.Err() == nil {
		slog.Warn("EpilogSlurmctld failed", "job", job.ID, "error", err)
	}
}

// run takes the programs in turn, up to the first that fails.
func (r runner) run(patterns []string, snapshot *scheduler.Snapshot, environment []string) error {
	timeout := time.Duration(math.MaxInt64)
	if seconds := snapshot.Config.Scripts.Timeout.NumberOr(0); seconds > 0 {
		timeout = time.Duration(seconds) * time.Second
	}
	done := make(chan error, 1)
	for _, path := range filepattern.Programs(patterns) {
		outbox.Persist(r.ctx, func() error {
			return r.box.Add(outbox.Program{Path: path, Env: environment, Timeout: timeout, WholeGroup: true, Done: func(err error) { done <- err }})
		})
		select {
		case <-r.ctx.Done():
			return r.ctx.Err()
		case err := <-done:
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func environment(snapshot *scheduler.Snapshot, job *model.Job, script string) []string {
	user := job.Spec.User
	block := agentv1.Job{ID: uint32(job.ID), User: user.Name, UID: user.UID, GID: user.GID}.AppendVariables(agenthub.SiteVariables(snapshot, job))
	if job.Outcome != nil && job.Outcome.Exit != nil {
		block = append(block, agentv1.Exit(*job.Outcome.Exit).Variables()...)
	}
	return strings.Split(string(fmt.Appendf(block, "SLURM_SCRIPT_CONTEXT=%s_slurmctld", script)), "\x00")
}
