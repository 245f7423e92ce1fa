// Package outbox runs the site's programs on the controller, away from the writer.
//
// Subscribers add programs for batches that are committed, so none runs for a change that is then lost.
// The queue is in memory: a program runs at most once, and whoever needs it to have run keeps
// that need in the core's state until the result has come back as a command.
package outbox

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

const (
	maxRunning = 16
	maxWaiting = 10_000
	maxOutput  = 1024
)

// SearchPath is the PATH of a program whose Env has none.
const SearchPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// ErrFull refuses a program while too many are waiting.
var ErrFull = fmt.Errorf("%d programs are already waiting to run", maxWaiting)

// Program is one run of a program, without a shell.
type Program struct {
	Path string
	Args []string
	// Env is all of its environment but for a PATH. Nothing comes from the daemon's.
	Env []string
	// As is whom it runs as, if not the daemon's user.
	As *syscall.Credential
	// Timeout ends it with all of its process group.
	Timeout time.Duration
	// WholeGroup waits until no member of its process group holds the output open, and then ends the group.
	WholeGroup bool
	// Done gets the result, which for a failure ends with the start of the output. It may call Controller.Do.
	Done func(error)
}

// Outbox is a queue of programs, started in order, a few at a time.
type Outbox struct{ waiting chan *Program }

// New returns an outbox, which runs nothing until Run is called.
func New() *Outbox { return &Outbox{make(chan *Program, maxWaiting)} }

// Add queues a program without blocking.
func (o *Outbox) Add(program Program) error {
	select {
	case o.waiting <- &program:
		return nil
	default:
		return ErrFull
	}
}

// Run runs programs until ctx ends, and then ends those that are running.
func (o *Outbox) Run(ctx context.Context) {
	var runners sync.WaitGroup
	for range maxRunning {
		runners.Go(func() {
			for {
				select {
				case <-ctx.Done():
					return
				case program := <-o.waiting:
					program.Done(program.run(ctx))
				}
			}
		})
	}
	runners.Wait()
}

func (p *Program) run(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, p.Timeout, fmt.Errorf("it ran for over %v", p.Timeout))
	defer cancel()
	var output head
	command := exec.CommandContext(ctx, p.Path, p.Args...)
	command.Env, command.Dir = append([]string{"PATH=" + SearchPath}, p.Env...), "/"
	command.Stdout, command.Stderr = &output, &output
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: p.As}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	command.WaitDelay = time.Second // something that it left in the background may keep the output open
	var err error
	if p.WholeGroup {
		err = runGroup(ctx, command, &output)
	} else {
		err = command.Run()
	}
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return nil
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	}
	return fmt.Errorf("%s: %w: %s", p.Path, err, bytes.TrimSpace(output))
}

func runGroup(ctx context.Context, command *exec.Cmd, output io.Writer) error {
	command.Stdout = nil
	pipe, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	command.Stderr = command.Stdout
	if err := command.Start(); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { pipe.Close() })()
	_, readErr := io.Copy(output, pipe) // it fails only when time is up
	err = command.Wait()
	_ = command.Cancel() // the group is usually empty by now
	return cmp.Or(err, readErr)
}

// head keeps the start of what is written to it.
type head []byte

func (h *head) Write(text []byte) (int, error) {
	*h = append(*h, text[:min(len(text), maxOutput-len(*h))]...)
	return len(text), nil
}

// Persist tries each second, until it succeeds or ctx ends. It waits for room in the outbox, or for the database.
func Persist(ctx context.Context, try func() error) {
	for ctx.Err() == nil && try() != nil {
		time.Sleep(time.Second)
	}
}
