package shepherd

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"sluice/internal/filepattern"
	"sluice/openapi/agentv1"
)

// streams is the descriptors of standard input, output and error. The last two may be the same.
type streams []uintptr

func (s streams) close() {
	for _, fd := range slices.Compact(s) {
		unix.Close(int(fd))
	}
}

// openStreams must be called as the user.
func openStreams(spec *agentv1.Batch) (streams, error) {
	write := filepattern.WriteFlags(spec.Append)
	var opened streams
	for _, stream := range []struct {
		name, path string
		flags      int
	}{{"input", spec.Stdin, unix.O_RDONLY}, {"output", spec.Stdout, write}, {"error", spec.Stderr, write}} {
		if len(opened) == unix.Stderr && spec.Stderr == spec.Stdout {
			return append(opened, opened[unix.Stdout]), nil
		}
		fd, err := open(stream.path, stream.flags)
		if err != nil {
			opened.close()
			return nil, fmt.Errorf("cannot open the %s file %s: %w", stream.name, stream.path, err)
		}
		opened = append(opened, uintptr(fd))
	}
	return opened, nil
}

// open makes the missing folders of a file that it is to create.
func open(path string, flags int) (int, error) {
	flags |= unix.O_CLOEXEC | unix.O_NOCTTY
	fd, err := unix.Open(path, flags, 0o666)
	if errors.Is(err, unix.ENOENT) && flags&unix.O_CREAT != 0 {
		dir, _ := filepath.Split(path)
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return 0, err
		}
		fd, err = unix.Open(path, flags, 0o666)
	}
	if errors.Is(err, unix.EINTR) {
		return open(path, flags)
	}
	return fd, err
}

func duplicate(fd uintptr) (int, error) { return unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0) }
