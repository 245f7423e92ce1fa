package shepherd

import (
	"errors"

	"golang.org/x/sys/unix"

	"sluice/internal/jobopts"
	"sluice/internal/rlimits"
	"sluice/nodeagent/forkexec"
)

const taskPIDVariable = "SLURM_TASK_PID"

// program is the user's own: a script, or one task of a step.
type program struct {
	rank              int
	path              string
	args, environment []string
	files             streams
}

// spawn starts a helper, such as a prolog, in a process group of its own. It dies if the shepherd does.
func (s *supervisor) spawn(path string, args, environment []string, files streams, user *User) (int, error) {
	return s.fork(program{path: path, args: args, environment: environment, files: files}, user, "", rlimits.Changes("", nil))
}

// spawnProgram starts a task as the job's user, with the submitter's limits, in the job's container if it has one.
// It forks on the calling thread. A program that the kernel will not run gives a unix.Errno. The lock is held.
func (s *supervisor) spawnProgram(t program) (pid int, err error) {
	e, batch := &s.order.Enclosure, s.order.Batch
	s.inside.tasks++
	limits, _ := jobopts.Lookup(t.environment, rlimits.Variable)
	t.environment = unset(t.environment, rlimits.Variable)
	if bundle := s.bundleOf(t); bundle != "" {
		if t, err = s.intoContainer(t, bundle); err != nil {
			return 0, err
		}
	}
	return s.fork(t, &batch.User, taskPIDVariable, rlimits.Changes(limits, e.WithheldLimits))
}

func (s *supervisor) fork(t program, user *User, pidVariable string, limits []rlimits.Change) (int, error) {
	if thread := s.inside.thread; thread != 0 && thread != unix.Gettid() {
		return 0, errors.New("this thread does not have the job's private folders")
	}
	p := forkexec.Program{
		Path: t.path, Args: t.args, Environment: t.environment, PIDVariable: pidVariable, Files: t.files,
		Terminal: s.step.isTerminal(t.files[0]), User: user.credential(), Limits: limits, Cgroup: s.inside.cgroup,
		NormalPolicy: yielding,
	}
	if p.Cgroup != nil && pidVariable != "" {
		var err error
		if p.CPUs, err = ownCPUs(); err != nil {
			return 0, err
		}
	}
	return forkexec.Start(&p)
}
