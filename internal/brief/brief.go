// Package brief suits the Go runtime to a process that lives for two milliseconds. Import it for that effect.
//
// A second processor costs such a process threads, wake-ups and a second set of pages to allocate from.
// The package imports next to nothing, so that it is initialised before those that start goroutines.
package brief

import (
	"runtime"

	"sluice/internal/stack"
)

func init() {
	stack.Reserve()
	processors := runtime.GOMAXPROCS(1)
	if processors == 1 {
		return
	}
	// A process that lasts until a garbage collection has real work, and gets the others back.
	runtime.AddCleanup(new([32]byte), func(count int) { runtime.GOMAXPROCS(count) }, processors)
}
