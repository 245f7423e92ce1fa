package stepwire

import (
	"bytes"
	"io"
	"slices"
)

const (
	// InputFlow carries standard input. The others are connections to the display.
	InputFlow = 0
	// flowWindow is how many pieces a flow may be ahead of its reader.
	flowWindow = 8
)

// Flow is a stream of bytes each way in a channel. A reader that falls behind holds up that flow alone.
type Flow struct {
	channel *Channel
	id      int32
	// The channel's lock guards these.
	pieces [][]byte
	credit int
}

// Open starts a flow. What comes for one that is not open is dropped.
func (c *Channel) Open(id int32) *Flow {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.flows[id] = &Flow{channel: c, id: id, credit: flowWindow}
	return c.flows[id]
}

func (f *Flow) open() bool { return !f.channel.closed && f.channel.flows[f.id] == f }

// Write waits while the reader is behind.
func (f *Flow) Write(content []byte) (int, error) {
	c := f.channel
	c.mu.Lock()
	defer c.mu.Unlock()
	for piece := range slices.Chunk(content, ChunkSize) {
		for f.credit == 0 && f.open() {
			c.changed.Wait()
		}
		if !f.open() {
			return 0, io.ErrClosedPipe
		}
		f.credit--
		c.queue(Frame{kindData, f.id, bytes.Clone(piece)})
	}
	return len(content), nil
}

// CloseWrite tells the other end that nothing follows.
func (f *Flow) CloseWrite() { f.channel.Send(Frame{Kind: kindData, ID: f.id}) }

// Deliver passes on each piece that comes, until the flow ends.
func (f *Flow) Deliver(take func([]byte)) {
	c := f.channel
	for {
		c.mu.Lock()
		for len(f.pieces) == 0 && f.open() {
			c.changed.Wait()
		}
		var piece []byte
		if len(f.pieces) > 0 {
			piece = f.pieces[0]
			f.pieces = slices.Delete(f.pieces, 0, 1)
		}
		c.mu.Unlock()
		if len(piece) == 0 {
			return
		}
		take(piece)
		c.SendBulk(Frame{Kind: kindCredit, ID: f.id})
	}
}

// Join connects the flow to a connection, until both have ended.
func (f *Flow) Join(conn io.ReadWriteCloser) {
	delivered := make(chan struct{})
	go func() {
		defer close(delivered)
		f.Deliver(func(piece []byte) { _, _ = conn.Write(piece) }) // the copy below notices a broken connection
		conn.Close()
	}()
	_, _ = io.Copy(f, conn) // however it ends, it has ended
	f.CloseWrite()
	<-delivered
	f.channel.mu.Lock()
	defer f.channel.mu.Unlock()
	delete(f.channel.flows, f.id)
}
