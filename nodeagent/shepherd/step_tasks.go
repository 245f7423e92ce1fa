package shepherd

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"sluice/internal/jobopts"
	"sluice/internal/stepwire"
	"sluice/openapi/agentv1"
)

// pmiFD is where a task finds its socket for PMI.
const pmiFD = 3

// task is one process of a step.
type task struct {
	stepwire.Task
	placement
	files       streams  // its own ends, until it and its epilog have them
	input       *os.File // where srun's input goes, if to it
	outputs     []*os.File
	environment []string
	pid         int // while it runs
	exit        stepwire.Exit
}

// runTasks returns once nothing of the step runs and all of its output has been read.
func (s *supervisor) runTasks() error {
	st, launch, batch := s.step, s.step.launch, s.order.Batch
	batch.Environment = launch.Environment
	if launch.Bare {
		batch.TaskProlog, batch.TaskEpilog = "", ""
	}
	defer unix.Umask(unix.Umask(launch.Umask))
	defer unix.Chdir("/") //nolint:errcheck // so that an idle shepherd pins no file system
	tasks, err := s.placeTasks()
	if err != nil {
		return err
	}
	defer s.setFrequency()()
	display, closeDisplay, err := s.openDisplay()
	if err != nil {
		return err
	}
	defer closeDisplay()
	defer s.closeTasks(tasks)
	if err := s.openTasks(tasks); err != nil {
		return err
	}
	s.lend(tasks[0].files)
	environment := jobopts.Overlay(s.environment(), display)
	for local, t := range tasks {
		t.environment = jobopts.Overlay(environment, t.variables, s.rankVariables(local))
		s.startTask(t)
	}
	s.update(func() { st.started = true })
	go st.feedAll()
	for left := len(tasks); left > 0; left-- {
		s.retire(s.nextEnded())
	}
	s.update(func() { st.over = true })
	s.sweep()
	return nil
}

// lend gives the user's prologs and epilogs one task's streams.
func (s *supervisor) lend(files streams) { s.update(func() { s.streams = files }) }

func (s *supervisor) rankVariables(local int) []string {
	launch := s.step.launch
	rank := strconv.Itoa(int(launch.Tasks[local].Rank))
	variables := []string{"SLURM_PROCID=" + rank, "SLURM_LOCALID=" + strconv.Itoa(local)}
	if s.step.pmi != nil {
		variables = append(variables, "PMI_RANK="+rank, fmt.Sprint("PMI_SIZE=", launch.Size), "PMI_JOBID="+launch.Step, fmt.Sprint("PMI_FD=", pmiFD))
	}
	return variables
}

func (s *supervisor) epilogs() []string {
	return slices.DeleteFunc([]string{s.step.launch.Epilog, s.order.Batch.TaskEpilog}, func(path string) bool { return path == "" })
}

// startTask counts a task that cannot start as one that has ended. As in Slurm, the error's number is its exit code.
func (s *supervisor) startTask(t *task) {
	s.lend(t.files)
	var err error
	for _, prolog := range [...]string{s.order.Batch.TaskProlog, s.step.launch.Prolog} {
		if prolog != "" && err == nil {
			t.environment, err = s.runTaskProlog(prolog, t.environment)
		}
	}
	if err == nil {
		err = s.spawnTask(t)
	}
	s.update(func() {
		s.streams = nil
		if errors.Is(err, errEnded) {
			t.exit.Signal, s.step.ended = int32(unix.SIGTERM), append(s.step.ended, t)
		} else if err != nil {
			errno, _ := errors.AsType[unix.Errno](err)
			cause := errno.Error() // tools look for the C library's spelling
			s.complain("%s", strings.Replace(err.Error(), cause, strings.ToUpper(cause[:1])+cause[1:], 1))
			t.exit.Code, s.step.ended = max(int32(errno), 1), append(s.step.ended, t)
		}
	})
	if len(s.epilogs()) == 0 {
		s.closeFiles(t)
	}
}

func (s *supervisor) spawnTask(t *task) error {
	st, user := s.step, &s.order.Batch.User
	arguments := t.Arguments
	if len(arguments) == 0 {
		arguments = st.launch.Arguments
	}
	args := strings.Split(strings.TrimSuffix(string(arguments), "\x00"), "\x00")
	path := args[0]
	if err := user.act(func() error { path = findProgram(path, t.environment); return nil }); err != nil {
		return err
	}
	files := t.files
	if st.pmi != nil {
		pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
		if err != nil {
			return err
		}
		defer unix.Close(pair[0])
		files = append(slices.Clip(files), uintptr(pair[0]))
		go st.pmi.Serve(pollable(pair[1]), t.Rank)
	}
	return t.within(func() (err error) {
		s.update(func() {
			if s.terminated {
				err = errEnded
			} else if t.pid, err = s.spawnProgram(program{int(t.Rank), path, args, t.environment, files}); err != nil {
				err = fmt.Errorf("execve(): %s: %w", args[0], err)
			} else {
				st.running[t.pid] = t
			}
		})
		return err
	})
}

// findProgram looks along the task's own PATH. A name that is not there is left for the working folder.
func findProgram(name string, environment []string) string {
	search, isSet := jobopts.Lookup(environment, "PATH")
	if !isSet || strings.Contains(name, "/") {
		return name
	}
	for _, dir := range filepath.SplitList(search) {
		path := cmp.Or(dir, ".") + "/" + name
		if info, err := os.Stat(path); err == nil && !info.IsDir() && unix.Faccessat(unix.AT_FDCWD, path, unix.X_OK, unix.AT_EACCESS) == nil {
			return path
		}
	}
	return name
}

// reaped notes the end of a process that may be a task. The lock is held.
func (st *stepRun) reaped(pid int, exit *agentv1.Exit) {
	if st == nil || st.running[pid] == nil {
		return
	}
	t := st.running[pid]
	delete(st.running, pid)
	t.pid, t.exit, st.ended = 0, stepwire.Exit{Code: exit.Code, Signal: exit.Signal}, append(st.ended, t)
}

func (s *supervisor) nextEnded() *task {
	for len(s.step.ended) == 0 { // only this goroutine changes it
		s.reap(0)
	}
	t := s.step.ended[0]
	s.step.ended = s.step.ended[1:]
	return t
}

func (s *supervisor) retire(t *task) {
	st := s.step
	for _, epilog := range s.epilogs() {
		s.lend(t.files)
		s.runTaskEpilog(epilog, t.environment)
	}
	s.closeFiles(t)
	if t.input != nil {
		t.input.Close()
	}
	s.update(func() {
		if worst := s.result.Exit; worst == nil || t.exit.Worse(stepwire.Exit{Code: worst.Code, Signal: worst.Signal}) {
			s.result.Exit = &agentv1.Exit{Code: t.exit.Code, Signal: t.exit.Signal}
		}
	})
	t.exit.Unfinished = st.pmi != nil && st.pmi.Unfinished(t.Rank)
	st.tell(stepwire.Encode(stepwire.KindExit, t.Rank, t.exit))
}
