package shepherd

import (
	"fmt"
	"time"

	"golang.org/x/sys/unix"

	"sluice/internal/units"
	"sluice/nodeagent/contain"
	"sluice/openapi/agentv1"
)

const (
	killAgainAfter = time.Second
	// recheckAfter bounds how late a deadline is noticed after the clock is set.
	recheckAfter = time.Minute
)

// enforce does whatever is due, and sets the timer for what comes next. The lock is held.
func (s *supervisor) enforce() {
	if s.done {
		return
	}
	now := time.Now()
	next := now.Add(recheckAfter)
	// reached says whether a moment has come, and otherwise arranges to look again then.
	reached := func(moment time.Time) bool {
		if moment.After(now) && moment.Before(next) {
			next = moment
		}
		return !moment.IsZero() && !moment.After(now)
	}
	switch {
	case s.step != nil:
		s.enforceStep(now, reached)
	case s.order.Batch != nil:
		s.enforceBatch(now, reached)
	case s.control.End && s.order.Site.Timeout == 0:
		s.boundCleanup(now) // a site's script is not safe to interrupt
	}
	if reached(s.killAt) {
		s.kill(now)
		reached(now.Add(killAgainAfter))
	}
	if !s.stuck && reached(s.stuckAt) {
		s.reportStuck(now)
	}
	if s.timer == nil {
		s.timer = time.AfterFunc(next.Sub(now), func() { s.update(func() {}) })
	} else {
		s.timer.Reset(next.Sub(now))
	}
}

func (s *supervisor) enforceBatch(now time.Time, reached func(time.Time) bool) {
	control := &s.control
	switch {
	case s.terminated:
	case control.End:
		s.terminate(now, control.Cause)
	case control.Deadline != 0 && reached(time.Unix(control.Deadline, 0)):
		s.result.TimedOut = s.result.Exit == nil
		s.terminate(now, "TIME LIMIT")
	case s.script != 0:
		s.deliver(reached)
	}
}

// deliver sends the unit's processes what they have not yet had.
func (s *supervisor) deliver(reached func(time.Time) bool) {
	control := &s.control
	if control.Suspend != s.stopped {
		s.stopped = control.Suspend
		if s.stopped {
			contain.Descendants().Signal(unix.SIGSTOP)
		} else {
			contain.Descendants().Signal(unix.SIGCONT)
		}
	}
	if warning := control.Warning; warning.Signal != 0 && warning.BatchOnly == (s.step == nil) && !s.warned && reached(time.Unix(warning.At, 0)) {
		s.warned = true
		s.signalOwn(warning.Signal)
	}
	for _, signal := range control.Signals {
		if signal.Serial <= s.delivered {
			continue
		}
		s.delivered = signal.Serial
		switch {
		case signal.Message != "":
			s.complain("%s", signal.Message)
		case signal.Scope == agentv1.SignalScopeBatch || s.step != nil: // a step is sent only its own
			s.signalOwn(signal.Number)
		case signal.Scope == agentv1.SignalScopeFull:
			contain.Descendants().Signal(unix.Signal(signal.Number))
		}
	}
}

// signalOwn reaches the script alone, or all of a step.
func (s *supervisor) signalOwn(number int32) {
	if s.step != nil {
		contain.Descendants().Signal(unix.Signal(number))
		return
	}
	_ = unix.Kill(s.script, unix.Signal(number)) // it may just have ended
}

func (s *supervisor) terminate(now time.Time, cause string) {
	s.terminated = true
	if s.opening {
		// No process exists, and only the shepherd's exit interrupts an open that blocks.
		s.finish(false)
	}
	if cause != "" {
		cause = " DUE TO " + cause
	}
	if what := s.announcedAs(); what != "" {
		s.complain("*** %s ON %s CANCELLED AT %s%s ***", what, s.order.Node, now.Format(units.TimeLayout), cause)
	}
	contain.Descendants().Signal(unix.SIGTERM, unix.SIGCONT)
	if s.killAt.IsZero() {
		s.killAt = now.Add(time.Duration(s.order.KillWait) * time.Second)
	}
}

// boundCleanup starts the time after which the job no longer waits for this unit.
func (s *supervisor) boundCleanup(now time.Time) {
	if s.stuckAt.IsZero() {
		s.stuckAt = now.Add(time.Duration(max(s.order.CleanupTimeout, 1)) * time.Second)
	}
}

func (s *supervisor) reportStuck(now time.Time) {
	s.stuck = true
	result := s.result
	result.At = now.Unix()
	what := "SIGKILL has not ended"
	if s.order.Site != nil {
		what = s.order.Site.Name + " is still running as"
	}
	result.Stuck = fmt.Sprintf("%s process %v", what, contain.Descendants())
	s.publish(result, false)
}
