package agenthub

import (
	"context"
	"crypto/rand"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/goccy/go-json"

	"sluice/internal/hostlist"
	"sluice/openapi/agentv1"
	"sluice/scheduler"
	"sluice/scheduler/model"
	"sluice/server/auth"
	"sluice/server/control"
	"sluice/server/problem"
)

const (
	longestPoll = 15 * time.Second
	// registerWait is how long a registration waits for its turn.
	registerWait = 5 * time.Second
)

type routes struct{ *Hub }

func (h routes) Register(w http.ResponseWriter, r *http.Request) {
	answer(w, r, func(ctx context.Context, agent *auth.Agent) (any, error) {
		var registration agentv1.Registration
		if err := decode(r, &registration); err != nil {
			return nil, err
		}
		select {
		case h.registering <- struct{}{}:
			defer func() { <-h.registering }()
		case <-time.After(registerWait):
			return nil, model.Refuse(problem.RateLimited, "%d other agents are registering", maxRegistering)
		}
		return h.register(ctx, agent, &registration)
	})
}

func (h *Hub) register(ctx context.Context, agent *auth.Agent, registration *agentv1.Registration) (any, error) {
	if err := h.define(ctx, agent, registration); err != nil {
		return nil, err
	}
	if err := h.locked(func(b *Board) error { return b.Admit(registration) }); err != nil {
		return nil, err
	}
	for _, node := range registration.Nodes {
		if !agent.Serves(node) {
			return nil, model.Refuse(model.AccessDenied, "this agent did not join as node %s", node)
		}
	}
	if measured, wanted := registration.Machine.TmpFS, h.control.Snapshot().Config.Tasks.TmpFS; measured != "" && measured != wanted {
		return agentv1.Welcome{TmpFS: wanted}, nil
	}
	if ahead := registration.Now - int64(now()); registration.Now != 0 && max(ahead, -ahead) > agentv1.MaxSkew+int64(registerWait.Seconds()) {
		h.log.Warn("clock skew: a node's clock differs from the controller's", "nodes", hostlist.Fold(registration.Nodes), "seconds_ahead", ahead)
	}
	if err := h.control.Do(ctx, Register(registration)); err != nil {
		return nil, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	return agentv1.Welcome{Session: h.board.Open(rand.Text(), agent.ID, registration, now()).id, TicketKey: h.tickets}, nil
}

func (h routes) Poll(w http.ResponseWriter, r *http.Request, id string, params agentv1.PollParams) {
	answer(w, r, func(ctx context.Context, agent *auth.Agent) (any, error) {
		change, err := h.await(ctx, id, agent, params.Cursor, vitalsOf(params))
		if err != nil {
			return nil, err
		}
		return change.Desired(func(key model.BlobKey) ([]byte, error) { return h.control.Blob(ctx, key) })
	})
}

// await waits for news, or until a heartbeat is due.
func (h *Hub) await(ctx context.Context, id string, agent *auth.Agent, cursor int64, told vitals) (*Change, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	session, err := h.board.Session(id, agent.ID)
	if err != nil {
		return nil, err
	}
	session.PollBegan(now())
	defer session.PollEnded()
	session.vitals = told
	heartbeat := time.NewTimer(pollLength(h.board.snapshot))
	defer heartbeat.Stop()
	for due := false; !due && !h.board.HasNews(session, cursor); {
		h.mu.Unlock()
		select {
		case <-session.wake:
		case <-heartbeat.C:
			due = true
		case <-ctx.Done():
			err = ctx.Err()
		case <-h.stopped:
			err = control.ErrUnavailable
		}
		h.mu.Lock()
		if err != nil {
			return nil, err
		}
		if _, err := h.board.Session(id, agent.ID); err != nil {
			return nil, err
		}
	}
	return h.board.Take(session, cursor, now()), nil
}

func pollLength(snapshot *scheduler.Snapshot) time.Duration {
	if timeout := snapshot.Config.SlurmdTimeout; timeout > 0 {
		return min(time.Duration(timeout)*time.Second/3, longestPoll)
	}
	return longestPoll
}

func (h routes) Report(w http.ResponseWriter, r *http.Request, id string) {
	answer(w, r, func(ctx context.Context, agent *auth.Agent) (any, error) {
		var reports agentv1.Reports
		if err := decode(r, &reports); err != nil {
			return nil, err
		}
		var session *Session
		var command func(*scheduler.Core) error
		err := h.locked(func(b *Board) (err error) {
			if session, err = b.Session(id, agent.ID); err == nil {
				command = b.Report(session, &reports)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		if reports.Provisional {
			return nil, h.control.Note(command)
		}
		if err := h.control.Do(ctx, command); err != nil {
			return nil, err
		}
		h.mu.Lock()
		defer h.mu.Unlock()
		h.board.Reported(session, &reports)
		return nil, nil
	})
}

// answer runs an operation for an agent, and writes what it returns.
func answer(w http.ResponseWriter, r *http.Request, operation func(context.Context, *auth.Agent) (any, error)) {
	var body []byte
	var value any
	agent, err := auth.AgentOf(r.Context())
	if err == nil {
		value, err = operation(r.Context(), agent)
	}
	if err == nil && value != nil {
		body, err = json.Marshal(value)
	}
	switch {
	case err != nil:
		problem.Write(w, err)
	case value == nil:
		w.WriteHeader(http.StatusNoContent)
	default:
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Length", strconv.Itoa(len(body)))
		_, _ = w.Write(body) // an agent that misses it asks again
	}
}

func decode(r *http.Request, into any) error {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return problem.Unreadable(err)
	}
	if err := json.Unmarshal(body, into); err != nil {
		return model.Refuse(model.InvalidRequest, "the request's body is not as the spec says: %.200v", err)
	}
	return nil
}
