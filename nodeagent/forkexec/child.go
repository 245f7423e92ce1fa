package forkexec

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	pidDigits            = 10
	signals, sigsetBytes = 64, 8
)

// child is all that the new process reads. It stays on the heap, where nothing moves.
type child struct {
	clone             cloneArgs
	calls             []call
	kept              []any // what the calls point to
	parent, reporter  uintptr
	path              *byte
	args, environment []*byte
	pid               *[pidDigits]byte // in the environment

	// zeros is both a signal's default action and the empty set of signals.
	zeros [8]uint64
	errno byte
	// stack is for a child that shares its parent's memory. The linker checks that run needs under a kilobyte.
	stack [256]uint64
}

type call struct {
	trap uintptr
	args [3]uintptr
}

// cloneArgs is the kernel's struct clone_args.
type cloneArgs struct {
	flags, pidFD, childTID, parentTID, exitSignal, stack, stackSize, tls, setTID, setTIDSize, cgroup uint64
}

// run is the whole life of the child. It must not allocate, grow its stack, store a pointer or panic.
//
//go:nosplit
//go:norace
//go:nocheckptr
func run(c *child) {
	errno := c.prepare()
	if errno == 0 {
		_, _, errno = syscall.RawSyscall(unix.SYS_EXECVE, uintptr(unsafe.Pointer(c.path)),
			uintptr(unsafe.Pointer(unsafe.SliceData(c.args))), uintptr(unsafe.Pointer(unsafe.SliceData(c.environment))))
	}
	c.errno = byte(errno)
	_, _, _ = syscall.RawSyscall(unix.SYS_WRITE, c.reporter, uintptr(unsafe.Pointer(&c.errno)), 1) // the exit code says the same
	for {
		_, _, _ = syscall.RawSyscall(unix.SYS_EXIT, uintptr(errno), 0, 0)
	}
}

//go:nosplit
//go:norace
//go:nocheckptr
func (c *child) prepare() unix.Errno {
	for i := range c.calls {
		next := &c.calls[i]
		if _, _, errno := syscall.RawSyscall(next.trap, next.args[0], next.args[1], next.args[2]); errno != 0 {
			return errno
		}
	}
	// A parent that died before the child asked to die with it sends no signal.
	if parent, _, _ := syscall.RawSyscall(unix.SYS_GETPPID, 0, 0, 0); parent != c.parent {
		return unix.ESRCH
	}
	if c.pid != nil {
		pid, _, _ := syscall.RawSyscall(unix.SYS_GETPID, 0, 0, 0)
		last := 0
		for rest := pid; rest >= 10; rest /= 10 {
			last++
		}
		for ; last >= 0; last, pid = last-1, pid/10 {
			c.pid[last] = '0' + byte(pid%10)
		}
	}
	zeros := uintptr(unsafe.Pointer(&c.zeros))
	for signal := uintptr(1); signal <= signals; signal++ {
		_, _, _ = syscall.RawSyscall6(unix.SYS_RT_SIGACTION, signal, zeros, 0, sigsetBytes, 0, 0) // fails for SIGKILL and SIGSTOP
	}
	_, _, errno := syscall.RawSyscall6(unix.SYS_RT_SIGPROCMASK, unix.SIG_SETMASK, zeros, 0, sigsetBytes, 0, 0)
	return errno
}
