package service

import (
	"context"
	"log/slog"
	"strings"

	"sluice/internal/hostlist"
	"sluice/openapi/sluicev1"
	"sluice/scheduler"
	"sluice/scheduler/model"
	"sluice/server/auth"
	"sluice/server/view"
)

// ListFrontEnds lists the front ends.
func (s *Service) ListFrontEnds(ctx context.Context) (*sluicev1.FrontEndList, error) {
	v, err := s.viewer(ctx)
	if err != nil {
		return nil, err
	}
	if err := checkPublic(v.caller, v.Config.Private.Nodes, "front ends"); err != nil {
		return nil, err
	}
	list := &sluicev1.FrontEndList{FrontEnds: []sluicev1.FrontEnd{}}
	for place, frontEnd := range v.FrontEnds() {
		list.FrontEnds = append(list.FrontEnds, view.FrontEnd(frontEnd, &v.Config.FrontEnds[place]))
	}
	return list, nil
}

// UpdateFrontEnds changes all the front ends of a host list, or none.
func (s *Service) UpdateFrontEnds(ctx context.Context, list string, update *sluicev1.FrontEndUpdate) error {
	caller, err := s.authorize(ctx, auth.Administer)
	if err != nil {
		return err
	}
	names, err := hostlist.Expand(list)
	if err != nil {
		return model.Refuse(model.UnknownNode, "%v", err)
	}
	if err := checkNodeTexts(update.Reason); err != nil {
		return err
	}
	return s.control.Do(ctx, func(core *scheduler.Core) error {
		return core.UpdateFrontEnds(caller.Actor, names, scheduler.NodeAction(strings.ToUpper(update.State)), update.Reason)
	})
}

// traceFrontEnds is DebugFlags=FrontEnd. It is given each committed batch in turn.
func (l *logging) traceFrontEnds(batch *scheduler.Batch) {
	before, now := l.lastFrontEnds, batch.Snapshot.FrontEnds()
	if l.lastFrontEnds = now; !l.frontEnds.Load() {
		return
	}
	for _, edit := range batch.Edits {
		if job := edit.After; job != nil && job.State == model.Running && job.Run.FrontEnd != "" && (edit.Before == nil || edit.Before.State == model.Pending) {
			slog.Info("front end chosen", "front_end", job.Run.FrontEnd, "job", view.Label(job))
		}
	}
	for place, frontEnd := range now {
		if place >= len(before) || before[place] != frontEnd {
			slog.Info("front end state", "front_end", frontEnd.Conf.Name, "state", view.NodeState(frontEnd), "in_service", frontEnd.InService(),
				"jobs", frontEnd.Use.Jobs, "reason", frontEnd.Status.Reason)
		}
	}
}
