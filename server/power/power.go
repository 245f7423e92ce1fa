// Package power runs SuspendProgram, ResumeProgram and ResumeFailProgram, as the controller's user.
//
// That one is due is stored with the node until it has ended, so a new leader runs again one that was cut short.
package power

import (
	"context"
	"log/slog"
	"time"

	"sluice/internal/hostlist"
	"sluice/scheduler"
	"sluice/scheduler/model"
	"sluice/server/control"
	"sluice/server/outbox"
)

type runner struct {
	ctx        context.Context
	controller *control.Controller
	box        *outbox.Outbox
	// started has the last turn of each node whose program was queued.
	started map[string]int64
}

// Watch runs the programs that each committed batch calls for, until ctx ends.
func Watch(ctx context.Context, controller *control.Controller, box *outbox.Outbox) {
	r, first := runner{ctx, controller, box, map[string]int64{}}, true
	controller.Subscribe(func(batch control.Committed) {
		snapshot, names, all := batch.Snapshot, batch.Nodes, first
		if first = false; !snapshot.Config.Power.Saves() {
			return
		}
		if all {
			names = nil
			for node := range snapshot.Nodes() {
				names = append(names, node.Conf.Name)
			}
		}
		due := map[model.PowerProgram][]*scheduler.Node{}
		for _, name := range names {
			if node := snapshot.Node(name); node != nil && node.Status.Life.Due != "" && r.started[name] != node.Status.Life.Turn {
				r.started[name] = node.Status.Life.Turn
				due[node.Status.Life.Due] = append(due[node.Status.Life.Due], node)
			}
		}
		for program, nodes := range due {
			go r.run(snapshot, program, nodes)
		}
	})
}

func (r runner) run(snapshot *scheduler.Snapshot, program model.PowerProgram, nodes []*scheduler.Node) {
	var names []string
	var seconds int64
	for _, node := range nodes {
		names, seconds = append(names, node.Conf.Name), max(seconds, snapshot.ProgramTimeout(node))
	}
	conf, list, done := snapshot.Config, hostlist.Fold(names), make(chan error, 1)
	path := map[model.PowerProgram]string{
		model.SuspendProgram: conf.Power.SuspendProgram, model.ResumeProgram: conf.Power.ResumeProgram, model.ResumeFailProgram: conf.Power.ResumeFailProgram,
	}[program]
	outbox.Persist(r.ctx, func() error {
		return r.box.Add(outbox.Program{
			Path: path, Args: []string{list}, Env: []string{"SLURM_CLUSTER_NAME=" + conf.ClusterName, "SLURM_CONF=" + conf.Path},
			Timeout: time.Duration(seconds) * time.Second, Done: func(err error) { done <- err },
		})
	})
	select {
	case <-r.ctx.Done():
		return
	case err := <-done:
		if err != nil && r.ctx.Err() == nil {
			slog.Warn(string(program)+" failed", "nodes", list, "error", err)
		}
	}
	outbox.Persist(r.ctx, func() error {
		return r.controller.Do(r.ctx, func(core *scheduler.Core) error {
			for _, node := range nodes {
				core.PowerProgramEnded(node.Conf.Name, node.Status.Life.Turn)
			}
			return nil
		})
	})
}
