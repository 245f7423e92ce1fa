package nodeagent

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"sluice/internal/stack"
	"sluice/nodeagent/contain"
	"sluice/nodeagent/reconcile"
	"sluice/nodeagent/shepherd"
	"sluice/nodeagent/spool"
	"sluice/openapi/agentv1"
)

// maxHandovers is how many shepherds in a row may be found dead before the node is at fault.
const maxHandovers = 3

// unit is the agent's side of an open claim. A goroutine of its own launches and watches it.
type unit struct {
	claim reconcile.Claim
	file  spool.ClaimFile
	// ctx ends when the agent stops.
	ctx   context.Context
	leave context.CancelFunc

	control atomic.Pointer[agentv1.Control] // the latest
	sending sync.Mutex
	worker  *worker // while it has the unit
}

// host is the Agent as the machine sees it. The agent's lock is held in its methods.
type host struct{ *Agent }

func (h host) Start(work reconcile.Work) {
	u := h.addUnit(reconcile.Claim{Unit: work.Unit, Job: work.Assignment.Job})
	u.control.Store(&work.Assignment.Control)
	h.watchers.Go(func() {
		stack.Reserve()
		defer awaitLaunchSlot()()
		w, err := h.launch(u, &work)
		switch {
		case err == nil:
			h.change(func(*reconcile.Machine) { h.announceArrival() })
			h.watch(u, w)
		case errors.Is(err, errUser):
			h.ended(u, agentv1.Result{At: time.Now().Unix(), LaunchError: err.Error()})
		default:
			h.ended(u, agentv1.Result{At: time.Now().Unix(), Fault: fmt.Sprintf("Cannot launch job %d: %v", u.claim.Job.ID, err)})
		}
	})
}

func (h host) Steer(id reconcile.Unit, control agentv1.Control) { h.units[id].steer(control) }

func (h host) Remember(stamp agentv1.Stamp) error { return h.spool.Remember(stamp) }

func (h host) Forget(id reconcile.Unit) {
	if err := h.spool.ClaimFile(id).Remove(); err != nil {
		h.Log.Warn("cannot remove a claim", "error", err)
	}
}

func (a *Agent) addUnit(claim reconcile.Claim) *unit {
	u := &unit{claim: claim, file: a.spool.ClaimFile(claim.Unit)}
	u.ctx, u.leave = context.WithCancel(context.Background())
	a.units[claim.Unit] = u
	return u
}

// launch claims the unit and gives it to a shepherd.
func (a *Agent) launch(u *unit, work *reconcile.Work) (*worker, error) {
	order, err := a.order(u.ctx, work)
	if err != nil {
		return nil, err
	}
	order.Claim = u.file
	next := a.pool.take
	for try := 1; ; try++ {
		w, err := next()
		if err != nil {
			return nil, err
		}
		if try == 1 {
			err = u.file.Create(u.claim, w.Shepherd)
		} else {
			err = u.file.Reassign(w.Shepherd)
		}
		if err != nil {
			a.pool.put(w)
			return nil, err
		}
		if order.Batch != nil {
			order.Batch.ScriptPath = a.spool.ScriptPath(w.Name)
		}
		// An order that could not be written in full was never acted on.
		if err = u.attach(w, order); err == nil {
			return w, nil
		}
		a.pool.dismiss(w)
		if try == maxHandovers {
			return nil, fmt.Errorf("the shepherd %s does not start: %w", a.Sluice, err)
		}
		next = a.pool.start
	}
}

// adopt watches a unit that an earlier agent launched.
func (a *Agent) adopt(entry spool.Entry) {
	u := a.addUnit(entry.Claim)
	w := &worker{Shepherd: entry.Shepherd}
	if conn, err := a.spool.Dial(w.Name); err == nil {
		w.conn = shepherd.NewConn(conn)
		u.worker = w
	}
	a.watchers.Go(func() { a.watch(u, w) })
}

// watch passes on the unit's results until the last, or until the agent stops.
func (a *Agent) watch(u *unit, w *worker) {
	if w.conn == nil {
		a.bereaved(u, w)
		return
	}
	stay := context.AfterFunc(u.ctx, w.hangUp)
	for {
		var notice shepherd.Notice
		err := w.conn.Receive(&notice)
		if err == nil && notice.Result.Stuck != "" {
			a.ended(u, notice.Result)
			continue
		}
		u.detach()
		switch {
		case !stay():
			return
		case err != nil:
			a.bereaved(u, w)
			return
		case notice.Reusable && w.process != nil:
			a.pool.put(w)
		default:
			a.pool.dismiss(w)
		}
		a.ended(u, notice.Result)
		return
	}
}

// bereaved settles a unit whose shepherd is gone: it left its result, or the unit is lost.
func (a *Agent) bereaved(u *unit, w *worker) {
	defer a.pool.dismiss(w)
	if entry, _ := u.file.Read(); entry != nil && !entry.Open() { // an unreadable result is a lost one
		a.ended(u, *entry.Result)
		return
	}
	const rounds, pause = 50, 20 * time.Millisecond
	result := agentv1.Result{At: time.Now().Unix(), Lost: true}
	for round := 0; ; round++ {
		orphans := contain.MarkOf(w.Name).Kill()
		if len(orphans) == 0 {
			break
		}
		if round == rounds {
			result.Fault = fmt.Sprintf("Job %d: SIGKILL has not ended process %v", u.claim.Job.ID, orphans)
			break
		}
		time.Sleep(pause)
	}
	a.ended(u, result)
}

func (a *Agent) ended(u *unit, result agentv1.Result) {
	a.change(func(machine *reconcile.Machine) {
		if result.Lost || result.Fault != "" || result.Stuck != "" || result.LaunchError != "" {
			a.Log.Warn("trouble with a job", "job", u.claim.Job.ID, "node", u.claim.Unit.Node, "part", u.claim.Unit.Part,
				"lost", result.Lost, "detail", result.LaunchError+result.Fault+result.Stuck)
		}
		if result.Stuck == "" {
			delete(a.units, u.claim.Unit)
			a.announceArrival()
		}
		if settings := machine.Settings(); result.Stuck != "" && settings != nil && settings.UnkillableProgram != "" {
			go a.reportUnkillable(u.ctx, settings.UnkillableProgram, u.claim)
		}
		machine.Ended(u.claim.Unit, result)
	})
}

// attach sends the order, with the latest control.
func (u *unit) attach(w *worker, order *shepherd.Order) error {
	u.sending.Lock()
	defer u.sending.Unlock()
	if err := w.conn.Send(shepherd.Command{Order: order, Control: *u.control.Load()}); err != nil {
		return err
	}
	u.worker = w
	return nil
}

func (u *unit) detach() {
	u.sending.Lock()
	defer u.sending.Unlock()
	u.worker = nil
}

// steer does not wait, since the agent's lock is held and a shepherd may be slow to read.
func (u *unit) steer(control agentv1.Control) {
	u.control.Store(&control)
	go func() {
		u.sending.Lock()
		defer u.sending.Unlock()
		if u.worker != nil {
			_ = u.worker.conn.Send(shepherd.Command{Control: *u.control.Load()}) // watch notices a dead shepherd
		}
	}()
}
