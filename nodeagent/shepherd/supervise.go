package shepherd

import (
	"errors"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"sluice/internal/stack"
	"sluice/nodeagent/contain"
	"sluice/openapi/agentv1"
)

const blockSize = 512 // the unit of a process's input and output counts

// errEnded stops a launch that the job's end has overtaken.
var errEnded = errors.New("the job ended before it was launched")

// supervisor runs one unit. One goroutine starts and reaps the processes, while commands and a timer
// bring them to the state that they should be in.
type supervisor struct {
	order   *Order
	publish func(result agentv1.Result, reusable bool)

	mu      sync.Mutex
	control agentv1.Control
	result  agentv1.Result
	timer   *time.Timer
	done    bool

	opening bool     // the user's files, which may block for ever
	streams streams  // once they are open
	step    *stepRun // where the unit is a step
	script  int      // its process id, while it runs

	inside enclosure

	warned, stopped, terminated, stuck bool
	delivered                          int32 // the last signal's serial number
	killAt, stuckAt                    time.Time
}

func newSupervisor(order *Order, control agentv1.Control, publish func(agentv1.Result, bool)) *supervisor {
	s := &supervisor{order: order, control: control, publish: publish}
	if order.Step != nil {
		s.step = newStepRun()
	}
	return s
}

func (s *supervisor) run() {
	stack.Reserve()
	reusable := true
	switch {
	case s.order.Site != nil:
		s.blameNode("Cannot clean up after", s.order.Enclosure.dismantle())
		reusable = s.runSite()
	case s.step != nil:
		s.runStep()
	default:
		s.enclosed(s.runBatch)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.finish(reusable)
}

func (s *supervisor) finish(reusable bool) {
	s.done = true
	if s.timer != nil {
		s.timer.Stop()
	}
	s.streams.close()
	s.result.At = time.Now().Unix()
	s.publish(s.result, reusable)
}

// update changes the supervisor's state and acts on the change.
func (s *supervisor) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	s.enforce()
}

func (s *supervisor) steer(control agentv1.Control) { s.update(func() { s.control = control }) }

// reap collects one child and counts what it used. It returns 0 if none has ended, and -1 if there is none.
func (s *supervisor) reap(flags int) (int, unix.WaitStatus) {
	var status unix.WaitStatus
	var used unix.Rusage
	pid, err := unix.Wait4(-1, &status, flags, &used)
	if errors.Is(err, unix.EINTR) {
		return s.reap(flags)
	}
	if pid <= 0 {
		return pid, 0
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if pid == s.script {
		s.script, s.result.Exit = 0, exitOf(status)
	}
	s.step.reaped(pid, exitOf(status))
	usage := &s.result.Usage
	usage.UserMicros += used.Utime.Nano() / 1000
	usage.SystemMicros += used.Stime.Nano() / 1000
	usage.MaxRSS = max(usage.MaxRSS, used.Maxrss<<10)
	usage.ReadBytes += used.Inblock * blockSize
	usage.WriteBytes += used.Oublock * blockSize
	return pid, status
}

// await reaps children, adopted ones too, until it has the one asked for.
func (s *supervisor) await(pid int) *agentv1.Exit {
	for {
		if ended, status := s.reap(0); ended == pid {
			return exitOf(status)
		}
	}
}

// hasChildren reaps those that have ended, and says whether any is left.
func (s *supervisor) hasChildren() bool {
	for {
		if pid, _ := s.reap(unix.WNOHANG); pid <= 0 {
			return pid == 0
		}
	}
}

// sweep ends all that is left. What was sent SIGTERM keeps the rest of KillWait.
func (s *supervisor) sweep() {
	for s.hasChildren() {
		s.update(func() {
			if s.killAt.IsZero() {
				s.killAt = time.Now()
			}
		})
		s.reap(0)
	}
}

// kill is repeated until nothing is left, since a process can fork while the others are being listed.
func (s *supervisor) kill(now time.Time) {
	if s.inside.cgroup != nil {
		s.order.Enclosure.Cgroup.Kill()
	}
	contain.Descendants().Signal(unix.SIGKILL)
	s.boundCleanup(now)
}

func exitOf(status unix.WaitStatus) *agentv1.Exit {
	if status.Signaled() {
		return &agentv1.Exit{Signal: int32(status.Signal())}
	}
	return &agentv1.Exit{Code: int32(status.ExitStatus())}
}
