package shepherd

import (
	"bufio"
	"errors"
	"net"
	"os"

	"github.com/goccy/go-json"
	"golang.org/x/sys/unix"
)

// Conn carries commands one way and notices the other, a line of JSON each.
type Conn struct {
	*net.UnixConn
	lines *bufio.Reader
	// handed is the descriptors that have come, ahead of the commands that they belong to.
	handed []int
	rights []byte
}

// NewConn wraps either end of a Unix socket.
func NewConn(conn net.Conn) *Conn {
	c := &Conn{UnixConn: conn.(*net.UnixConn), rights: make([]byte, unix.CmsgSpace(4))}
	c.lines = bufio.NewReaderSize(c, 16<<10)
	return c
}

// Send writes one message.
func (c *Conn) Send(message any) error { return json.NewEncoder(c.UnixConn).Encode(message) }

// Hand names a visitor, and passes its connection along.
func (c *Conn) Hand(visitor Visitor, conn *net.UnixConn) error {
	visitor.Handed = true
	line, err := json.Marshal(Command{Visitor: &visitor})
	if err != nil {
		return err
	}
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	line = append(line, '\n')
	var sent int
	closed := raw.Control(func(fd uintptr) { sent, _, err = c.WriteMsgUnix(line, unix.UnixRights(int(fd)), nil) })
	if err = errors.Join(closed, err); err == nil && sent < len(line) {
		_, err = c.Write(line[sent:])
	}
	return err
}

// Receive reads one message.
func (c *Conn) Receive(message any) error {
	line, err := c.lines.ReadBytes('\n')
	if err != nil {
		return err
	}
	return json.Unmarshal(line, message)
}

// Read keeps a descriptor that comes with the bytes. The kernel ends a read after one.
func (c *Conn) Read(into []byte) (int, error) {
	n, length, _, _, err := c.ReadMsgUnix(into, c.rights)
	if err != nil {
		return 0, err
	}
	messages, _ := unix.ParseSocketControlMessage(c.rights[:length]) // takeHanded says if one is missing
	for i := range messages {
		fds, _ := unix.ParseUnixRights(&messages[i])
		c.handed = append(c.handed, fds...)
	}
	return n, nil
}

func (c *Conn) takeHanded() (net.Conn, error) {
	if len(c.handed) == 0 {
		return nil, errors.New("the visitor's connection did not come")
	}
	file := os.NewFile(uintptr(c.handed[0]), "visitor")
	defer file.Close()
	c.handed = c.handed[1:]
	return net.FileConn(file)
}
