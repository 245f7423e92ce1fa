package shepherd

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"sluice/internal/rlimits"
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
	return s.fork(program{path: path, args: args, environment: environment, files: files}, user)
}

// spawnProgram starts a task as the job's user, with the submitter's limits, in the job's container if it has one.
// It forks on the calling thread. A program that the kernel will not run gives a unix.Errno. The lock is held.
func (s *supervisor) spawnProgram(t program) (pid int, err error) {
	e, batch := &s.order.Enclosure, s.order.Batch
	s.inside.tasks++
	var limits []rlimits.Change
	if at := slices.IndexFunc(t.environment, func(v string) bool { return strings.HasPrefix(v, rlimits.Variable+"=") }); at >= 0 {
		limits = rlimits.Changes(t.environment[at][len(rlimits.Variable)+1:], e.WithheldLimits, e.OpenFiles)
		t.environment = slices.Concat(t.environment[:at], t.environment[at+1:])
	}
	if bundle := s.bundleOf(t); bundle != "" {
		if t, err = s.intoContainer(t, bundle); err != nil {
			return 0, err
		}
	}
	// The launcher costs as much as a short script does, so one with no use for it goes without.
	if t.path == batch.ScriptPath && len(limits) == 0 && e.Cgroup == nil && !bytes.Contains(batch.Script, []byte(taskPIDVariable)) {
		return s.fork(t, &batch.User)
	}
	return s.forkLauncher(t, limits)
}

func (s *supervisor) fork(t program, user *User) (int, error) {
	if thread := s.inside.thread; thread != 0 && thread != unix.Gettid() {
		return 0, errors.New("this thread does not have the job's private folders")
	}
	terminal := s.step.isTerminal(t.files[0])
	attributes := &syscall.SysProcAttr{
		Setpgid: !terminal, Setsid: terminal, Setctty: terminal, Pdeathsig: unix.SIGKILL, Credential: user.credential(),
	}
	if cgroup := s.inside.cgroup; cgroup != nil {
		attributes.UseCgroupFD, attributes.CgroupFD = true, int(cgroup.Fd())
	}
	return syscall.ForkExec(t.path, t.args, &syscall.ProcAttr{Env: t.environment, Files: t.files, Sys: attributes})
}
