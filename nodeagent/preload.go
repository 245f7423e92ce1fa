package nodeagent

import (
	"os"

	"golang.org/x/sys/unix"
)

// preload has the kernel cache a program in huge pages, where the file system can. Each start of the program then
// maps it in a few faults instead of a hundred, which is a fifth of the cost of a command.
func preload(program string) error {
	file, err := os.Open(program)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	// Small pages that are cached already must go first, and only clean ones can. Some file systems refuse either call.
	_ = file.Sync()
	_ = unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED)
	content, err := unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_PRIVATE)
	if err != nil {
		return err
	}
	defer unix.Munmap(content) //nolint:errcheck // it has just been mapped
	if err := unix.Madvise(content, unix.MADV_HUGEPAGE); err != nil {
		return err
	}
	return unix.Madvise(content, unix.MADV_POPULATE_READ)
}
