// Package forkexec starts a program with what syscall.ForkExec cannot give it: resource limits, CPUs inside a
// cgroup, and a variable that holds its own process id. A launcher that set those would cost more than a short task.
//
// The parent lists the system calls, and the child only makes them, since it has no Go runtime. Unlike
// syscall.ForkExec, a program on a file system that hangs does not stop the parent's goroutines.
package forkexec

import (
	"errors"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"sluice/internal/rlimits"
)

// execWait is how long a child that is stopped, or whose program is slow to read, may hold up Start.
const execWait = 5 * time.Second

// Program is what to start. It leads a new process group, has the default action for every signal, and is
// killed when the thread that starts it ends. It inherits the rest from that thread.
type Program struct {
	Path              string
	Args, Environment []string
	// PIDVariable, unless empty, names a variable that gets the process's id.
	PIDVariable string
	// Files become its descriptors, from 0 up.
	Files []uintptr
	// Terminal gives it a session, whose terminal is its first file.
	Terminal bool
	User     *syscall.Credential
	Limits   []rlimits.Change
	// NormalPolicy has the kernel schedule it as an ordinary process, whatever its parent's policy.
	NormalPolicy bool
	// Cgroup is an open folder. CPUs is a mask, for a process that loses its parent's on the way into one.
	Cgroup *os.File
	CPUs   []uint64
}

// Start returns once the program runs. If it cannot, the error is a unix.Errno, which the child also exits with.
// The caller reaps the child in either case.
func Start(p *Program) (pid int, err error) {
	c, err := newChild(p)
	if err != nil {
		return 0, err
	}
	report, reporter, err := openReport(len(p.Files))
	if err != nil {
		return 0, err
	}
	c.plan(p, reporter)
	pid, err = c.forkWithoutSignals()
	unix.Close(reporter)
	if err != nil {
		report.Close()
		return 0, err
	}
	_ = report.SetReadDeadline(time.Now().Add(execWait)) // a pipe takes one
	if errno, err := c.await(report); errors.Is(err, os.ErrDeadlineExceeded) {
		_ = report.SetReadDeadline(time.Time{})
		go c.await(report) //nolint:errcheck // the exit code says the same
	} else if errno != 0 {
		return 0, errno
	}
	return pid, nil
}

// openReport makes the pipe that gets the number of an error. The child's end is clear of its own descriptors.
func openReport(files int) (report *os.File, reporter int, err error) {
	var pipe [2]int
	if err := unix.Pipe2(pipe[:], unix.O_CLOEXEC|unix.O_NONBLOCK); err != nil {
		return nil, 0, err
	}
	if reporter = pipe[1]; reporter < files {
		defer unix.Close(pipe[1])
		if reporter, err = unix.FcntlInt(uintptr(reporter), unix.F_DUPFD_CLOEXEC, files); err != nil {
			unix.Close(pipe[0])
			return nil, 0, err
		}
	}
	return os.NewFile(uintptr(pipe[0]), "report"), reporter, nil
}

// await keeps the child's memory until the pipe closes, which is when the child has let go of it.
func (c *child) await(report *os.File) (unix.Errno, error) {
	defer runtime.KeepAlive(c)
	var errno [2]byte
	_, err := io.ReadFull(report, errno[:])
	if !errors.Is(err, os.ErrDeadlineExceeded) {
		report.Close()
	}
	return unix.Errno(errno[0]), err
}

func newChild(p *Program) (c *child, err error) {
	c = &child{parent: uintptr(os.Getpid())}
	environment, own := p.Environment, p.PIDVariable+"="
	if p.PIDVariable != "" {
		environment = slices.DeleteFunc(slices.Clone(environment), func(variable string) bool { return strings.HasPrefix(variable, own) })
	}
	if c.path, err = syscall.BytePtrFromString(p.Path); err != nil {
		return nil, err
	}
	if c.args, err = syscall.SlicePtrFromStrings(p.Args); err != nil {
		return nil, err
	}
	if c.environment, err = syscall.SlicePtrFromStrings(environment); err != nil {
		return nil, err
	}
	if p.PIDVariable != "" {
		text := append([]byte(own), make([]byte, pidDigits+1)...)
		c.pid, c.environment = (*[pidDigits]byte)(text[len(own):]), slices.Insert(c.environment, len(environment), &text[0])
	}
	return c, nil
}

// plan lists what the child does before the exec.
func (c *child) plan(p *Program, reporter int) {
	c.reporter = uintptr(reporter)
	if p.Cgroup != nil {
		c.clone.flags, c.clone.cgroup = unix.CLONE_INTO_CGROUP, uint64(p.Cgroup.Fd())
	}
	if p.Terminal {
		c.add(unix.SYS_SETSID)
		c.add(unix.SYS_IOCTL, p.Files[0], unix.TIOCSCTTY, 1)
	} else {
		c.add(unix.SYS_SETPGID)
	}
	if p.NormalPolicy {
		c.add(unix.SYS_SCHED_SETSCHEDULER, 0, unix.SCHED_NORMAL, keep(c, []int32{0}))
	}
	if user := p.User; user != nil {
		c.add(unix.SYS_SETGROUPS, uintptr(len(user.Groups)), keep(c, user.Groups))
		c.add(unix.SYS_SETGID, uintptr(user.Gid))
		c.add(unix.SYS_SETUID, uintptr(user.Uid))
	}
	c.add(unix.SYS_PRCTL, unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL)) // after the change of user, which clears it
	if len(p.CPUs) > 0 {
		c.add(unix.SYS_SCHED_SETAFFINITY, 0, uintptr(8*len(p.CPUs)), keep(c, p.CPUs))
	}
	// A file that sits on one of the numbers to fill is first moved out of the way.
	count, files := uintptr(len(p.Files)), slices.Clone(p.Files)
	spare := slices.Max(append([]uintptr{c.reporter}, files...))
	for i, fd := range files {
		if fd < count {
			spare++
			c.add(unix.SYS_DUP3, fd, spare, unix.O_CLOEXEC)
			files[i] = spare
		}
	}
	for i, fd := range files {
		c.add(unix.SYS_DUP3, fd, uintptr(i))
	}
	for _, change := range p.Limits {
		c.add(unix.SYS_PRLIMIT64, 0, uintptr(change.Resource), keep(c, []unix.Rlimit{change.Limit}))
	}
}

func (c *child) add(trap uintptr, args ...uintptr) {
	next := call{trap: trap}
	copy(next.args[:], args)
	c.calls = append(c.calls, next)
}

// keep returns the address of a copy that lives as long as the child does.
func keep[T any](c *child, values []T) uintptr {
	own := unsafe.SliceData(slices.Clone(values))
	c.kept = append(c.kept, own)
	return uintptr(unsafe.Pointer(own))
}

// forkWithoutSignals keeps the parent's handlers from running in the child, which resets them before it takes any.
func (c *child) forkWithoutSignals() (int, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var all, before unix.Sigset_t
	for i := range all.Val {
		all.Val[i] = ^all.Val[i]
	}
	if err := unix.PthreadSigmask(unix.SIG_SETMASK, &all, &before); err != nil {
		return 0, err
	}
	defer unix.PthreadSigmask(unix.SIG_SETMASK, &before, nil) //nolint:errcheck // the kernel has just given it
	pid, errno := c.fork()
	if errno != 0 {
		return 0, errno
	}
	return int(pid), nil
}
