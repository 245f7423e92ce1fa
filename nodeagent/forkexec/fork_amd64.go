//go:build !plainfork

package forkexec

import "golang.org/x/sys/unix"

// fork lets the child share this process's memory, which spares copying the page tables and a fault for each page
// that is written afterwards.
func (c *child) fork() (uintptr, unix.Errno) {
	trap, first, second := c.cloneCall(unix.CLONE_VM, c.stack[:])
	result := cloneAndRun(trap, first, second, c)
	if result < 0 {
		return 0, unix.Errno(-result)
	}
	return uintptr(result), 0
}

// cloneAndRun makes the call, and has the child enter run on its new stack.
func cloneAndRun(trap, first, second uintptr, c *child) int

var _ = run // only the assembly calls it
