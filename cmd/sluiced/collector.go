package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Go's default lets the heap double between collections. That collects a small queue many times a second,
// and takes twice the memory of a large one.
const (
	leastGarbage      = 192 << 20
	leastGarbageShare = 40 // percent of the live heap
	// goHeapFloor is the heap size that the runtime multiplies by the percentage while less than that is live.
	goHeapFloor = 4 << 20
)

// paceCollector sets the collector's target anew after every collection, unless GOGC is given.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(max(100*leastGarbage/max(live[0].Value.Uint64(), 2*goHeapFloor), leastGarbageShare)))
	runtime.AddCleanup(new(*int), func(struct{}) { paceCollector() }, struct{}{})
}
