//go:build !amd64 || plainfork || race

package forkexec

import "golang.org/x/sys/unix"

// fork also serves the race detector, whose wrapper around run cannot work on a borrowed stack.
func (c *child) fork() (uintptr, unix.Errno) { return c.forkCopy() }
