package contain

import (
	"fmt"
	"strings"
)

// tickMicros is the unit of the times in /proc.
const tickMicros = 10_000

// Use is what live processes have used, with the children that they have waited for.
type Use struct {
	UserMicros, SystemMicros int64
	ReadBytes, WriteBytes    int64
	// Resident is the bytes that all of them hold now, and Largest the most that any one has held.
	Resident, Largest int64
	// Virtual adds up the peaks of their address spaces.
	Virtual, MajorFaults int64
}

// Use measures the processes. One that has ended meanwhile counts for nothing.
func (ps Processes) Use() Use {
	var use Use
	for _, process := range ps {
		dir := fmt.Sprintf("/proc/%d/", process.ID)
		stat, status, io := readFile(dir+"stat"), readFile(dir+"status"), readFile(dir+"io")
		// After the name come the state and ten more, and then utime, stime, cutime and cstime.
		if fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:]); len(fields) > 14 {
			use.UserMicros += (number(fields[11]) + number(fields[13])) * tickMicros
			use.SystemMicros += (number(fields[12]) + number(fields[14])) * tickMicros
			use.MajorFaults += number(fields[9]) + number(fields[10])
		}
		use.Resident += number(wordAfter(status, "VmRSS:")) << 10
		use.Virtual += number(wordAfter(status, "VmPeak:")) << 10
		use.Largest = max(use.Largest, number(wordAfter(status, "VmHWM:"))<<10)
		use.ReadBytes += number(wordAfter(io, "read_bytes:"))
		use.WriteBytes += number(wordAfter(io, "write_bytes:"))
	}
	return use
}
