//go:build !amd64 || plainfork

package forkexec

import "golang.org/x/sys/unix"

func (c *child) fork() (uintptr, unix.Errno) { return c.forkCopy() }
