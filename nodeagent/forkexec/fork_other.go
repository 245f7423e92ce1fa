//go:build !amd64 || plainfork

package forkexec

import (
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// fork gives the child a copy of this process's memory.
func (c *child) fork() (uintptr, unix.Errno) {
	trap, first, second := c.cloneCall(0, nil)
	if runtime.GOARCH == "s390x" && trap == unix.SYS_CLONE {
		first, second = second, first
	}
	return cloneAndRun(trap, first, second, c)
}

//go:nosplit
//go:norace
func cloneAndRun(trap, first, second uintptr, c *child) (uintptr, unix.Errno) {
	pid, _, errno := syscall.RawSyscall(trap, first, second, 0)
	if errno == 0 && pid == 0 {
		run(c)
	}
	return pid, errno
}
