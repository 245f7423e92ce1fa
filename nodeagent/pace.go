package nodeagent

import (
	"runtime"
	"sync"
	"time"
)

// A burst of short jobs would otherwise start a shepherd for each, which costs more than the job. With only
// a few launched at once, they pass through the same few shepherds. A longer job gives up its slot.
const slotLife = 15 * time.Millisecond

var launchSlots = make(chan struct{}, 3*runtime.NumCPU())

// awaitLaunchSlot returns what to call once the unit has ended.
func awaitLaunchSlot() (release func()) {
	launchSlots <- struct{}{}
	free := sync.OnceFunc(func() { <-launchSlots })
	timer := time.AfterFunc(slotLife, free)
	return func() {
		timer.Stop()
		free()
	}
}
