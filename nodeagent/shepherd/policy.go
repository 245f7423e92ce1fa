package shepherd

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// yielding is set once, where the shepherd has left the normal policy. What it starts goes back to that.
var yielding bool

// stopPreempting takes the policy SCHED_BATCH, under which a thread that wakes has its usual share but waits its turn.
// The runtime's threads wake many times in a short job, and would each time take a busy processor from some task.
func stopPreempting() {
	if own, err := unix.SchedGetAttr(0, 0); err == nil && own.Policy == unix.SCHED_NORMAL {
		own.Policy = unix.SCHED_BATCH
		threads, _ := os.ReadDir("/proc/self/task") // one that is missed only preempts as before
		for _, thread := range threads {
			id, _ := strconv.Atoi(thread.Name())
			yielding = unix.SchedSetAttr(id, own, 0) == nil || yielding
		}
	}
}
