package shepherd

import (
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"sluice/openapi/agentv1"
)

const (
	// launchFailure is the signal number that Slurm records for a script that could not be set up.
	launchFailure = 53
	// complaintWait is how long an error file that blocks may hold up the shepherd.
	complaintWait = time.Second
)

func (s *supervisor) runBatch() {
	batch := s.order.Batch
	if err := batch.User.give(batch.ScriptPath, batch.Script); err != nil {
		s.update(func() { s.result.Fault = fmt.Sprintf("Cannot write the script of job %d: %v", s.order.Job, err) })
		return
	}
	// The script inherits the shepherd's umask and folder.
	defer unix.Unlink(batch.ScriptPath) //nolint:errcheck // the next write removes what is left
	defer unix.Umask(unix.Umask(batch.Spec.Umask))
	defer unix.Chdir("/") //nolint:errcheck // so that an idle shepherd pins no file system
	if err := s.runScript(); err != nil && !errors.Is(err, errEnded) {
		s.update(func() {
			s.complain("%v", err)
			s.result.LaunchError = err.Error()
			s.result.Exit = &agentv1.Exit{Signal: launchFailure}
			if failed, ok := errors.AsType[execError](err); ok {
				s.result.Exit = &agentv1.Exit{Code: int32(failed.errno)}
			}
		})
	}
	s.sweep()
}

// execError is a script that the kernel would not run. As in Slurm, its error number is the exit code.
type execError struct{ errno unix.Errno }

func (e execError) Error() string {
	if e.errno == unix.ENOENT {
		return "cannot run the script: bad interpreter: " + e.errno.Error()
	}
	return "cannot run the script: " + e.errno.Error()
}

func (s *supervisor) runScript() error {
	batch := s.order.Batch
	if err := s.openFiles(); err != nil {
		return err
	}
	environment := s.environment()
	if batch.TaskProlog != "" {
		var err error
		if environment, err = s.runTaskProlog(batch.TaskProlog, environment); err != nil {
			return err
		}
	}
	pid, err := s.startScript(environment)
	if err != nil {
		return err
	}
	s.await(pid)
	if batch.TaskEpilog != "" {
		s.runTaskEpilog(batch.TaskEpilog, environment)
	}
	return nil
}

func (s *supervisor) openFiles() error {
	batch := s.order.Batch
	s.update(func() { s.opening = true })
	var files streams
	var noFolder error
	err := batch.User.act(func() (err error) {
		if files, err = openStreams(&batch.Spec); err != nil {
			return err
		}
		if noFolder = unix.Chdir(batch.Spec.WorkDir); noFolder != nil {
			return os.Chdir("/tmp")
		}
		return nil
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	s.opening, s.streams = false, files
	if noFolder != nil {
		s.complain("couldn't chdir to `%s': %v: going to /tmp instead", batch.Spec.WorkDir, noFolder)
	}
	return err
}

func (s *supervisor) startScript(environment []string) (pid int, err error) {
	batch := s.order.Batch
	s.update(func() {
		if s.terminated {
			err = errEnded
			return
		}
		args := append([]string{batch.ScriptPath}, batch.Spec.Arguments...)
		pid, err = s.spawnProgram(program{path: batch.ScriptPath, args: args, environment: environment, files: s.streams})
		s.script = pid
	})
	if errno, ok := errors.AsType[unix.Errno](err); ok {
		return 0, execError{errno}
	}
	return pid, err
}

// complain writes a line in the job's error file, under the name that tools look for. The lock is held.
func (s *supervisor) complain(format string, args ...any) {
	line := "slurmstepd: error: " + fmt.Sprintf(format, args...)
	if s.step != nil {
		s.step.say(line)
	} else if s.streams != nil {
		s.print(s.streams[unix.Stderr], line)
	}
}

// print writes a line in one of the user's files, as the user.
func (s *supervisor) print(fd uintptr, line string) {
	// The write may outlast the job, and so has its own descriptor.
	own, err := duplicate(fd)
	if err != nil {
		return
	}
	written := make(chan struct{})
	go func() {
		defer close(written)
		file := os.NewFile(uintptr(own), "output")
		defer file.Close()
		// There is nowhere else to say that the job's own file takes no more.
		_ = s.order.Batch.User.act(func() error {
			_, err := fmt.Fprintln(file, line)
			return err
		})
	}()
	select {
	case <-written:
	case <-time.After(complaintWait):
	}
}
