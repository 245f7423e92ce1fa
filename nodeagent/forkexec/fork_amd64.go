//go:build !plainfork

package forkexec

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// fork lets the child share this process's memory, which spares copying the page tables and a fault for each page
// that is written afterwards.
//
// A child in a cgroup gets a copy. It may run out of memory before its exec, and the kernel kills a victim together
// with all that share its memory.
func (c *child) fork() (uintptr, unix.Errno) {
	if c.clone.flags&unix.CLONE_INTO_CGROUP != 0 {
		return c.forkCopy()
	}
	top := uintptr(unsafe.Pointer(&c.stack)) + unsafe.Sizeof(c.stack)
	result := cloneAndRun(unix.SYS_CLONE, unix.CLONE_VM|uintptr(unix.SIGCHLD), top, c)
	if result < 0 {
		return 0, unix.Errno(-result)
	}
	return uintptr(result), 0
}

// cloneAndRun makes the call, and has the child enter run on its new stack.
func cloneAndRun(trap, first, second uintptr, c *child) int
