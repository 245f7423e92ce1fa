package link

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
)

// socketTransport makes requests at a Unix socket, on the caller's goroutine. The three that http.Transport
// starts for a connection are a tenth of the cost of a short command.
type socketTransport struct {
	path string
	idle chan *socketConn
}

type socketConn struct {
	*net.UnixConn
	replies *bufio.Reader
}

func (t *socketTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	conn, err := t.connect()
	if err != nil {
		return nil, err
	}
	ctx := request.Context()
	httptrace.ContextClientTrace(ctx).GotConn(httptrace.GotConnInfo{Conn: conn})
	keepOpen := context.AfterFunc(ctx, func() { conn.Close() })
	// A server may refuse a request without reading all of it.
	unsent := request.Write(conn)
	if unsent != nil {
		_ = conn.CloseWrite() // reading says if it is broken
	}
	response, err := http.ReadResponse(conn.replies, request)
	if err != nil {
		keepOpen()
		conn.Close()
		return nil, cmp.Or(context.Cause(ctx), unsent, err)
	}
	response.Body = &socketBody{reader: response.Body, ctx: ctx, release: func(whole bool) {
		if keepOpen() && whole && unsent == nil && !response.Close {
			select {
			case t.idle <- conn:
				return
			default:
			}
		}
		conn.Close()
	}}
	return response, nil
}

func (t *socketTransport) connect() (*socketConn, error) {
	for {
		select {
		case conn := <-t.idle:
			// Writing nothing fails once the other end has closed.
			if _, err := conn.Write(nil); err == nil {
				return conn, nil
			}
			conn.Close()
		default:
			conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Net: "unix", Name: t.path})
			if err != nil {
				return nil, err
			}
			return &socketConn{conn, bufio.NewReader(conn)}, nil
		}
	}
}

// socketBody gives its connection back when it is closed, which another goroutine may do to end a Read.
type socketBody struct {
	reader  io.Reader
	ctx     context.Context
	release func(whole bool)

	whole, closed atomic.Bool
}

func (b *socketBody) Read(into []byte) (int, error) {
	n, err := b.reader.Read(into)
	if errors.Is(err, io.EOF) {
		b.whole.Store(true)
	} else if err != nil {
		err = cmp.Or(context.Cause(b.ctx), err)
	}
	return n, err
}

func (b *socketBody) Close() error {
	if !b.closed.Swap(true) {
		b.release(b.whole.Load() || b.reader == http.NoBody)
	}
	return nil
}
