// Package peercred tells an HTTP handler which user is at the other end of a Unix socket.
package peercred

import (
	"context"
	"net"
	"os"

	"golang.org/x/sys/unix"
)

type key struct{}

// ConnContext is for http.Server. A connection whose peer the kernel does not name gets no identity.
func ConnContext(ctx context.Context, conn net.Conn) context.Context {
	socket, isUnix := conn.(*net.UnixConn)
	if !isUnix {
		return ctx
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return ctx
	}
	_ = raw.Control(func(fd uintptr) {
		if peer, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED); err == nil {
			ctx = context.WithValue(ctx, key{}, peer.Uid)
		}
	})
	return ctx
}

// Own is for a request that the process makes of itself, with no connection.
func Own(ctx context.Context) context.Context {
	return context.WithValue(ctx, key{}, uint32(os.Geteuid()))
}

// UID returns the user who opened the connection that a request came on.
func UID(ctx context.Context) (uid uint32, known bool) {
	uid, known = ctx.Value(key{}).(uint32)
	return uid, known
}
