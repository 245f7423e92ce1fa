// Package stack sizes the stack of a goroutine that is known to go deep.
package stack

// Reserve grows the stack to 32 KB in one step, while there is next to nothing on it to move. Left alone, the runtime
// doubles it several times, and each time unwinds every frame.
func Reserve() { frame(-1) }

//go:noinline
func frame(at int) byte {
	if at < 0 {
		return 0
	}
	var room [20 << 10]byte
	room[at/2] = 1
	return room[at]
}
