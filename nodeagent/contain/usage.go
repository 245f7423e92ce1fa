package contain

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"strconv"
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

// Meter adds up the energy of a machine's processors and memory, from the RAPL counters.
type Meter struct {
	root        fs.FS
	last        map[string]int64 // by zone
	microjoules int64
}

// NewMeter starts from nothing. It stays there on a machine with no counters that can be read.
func NewMeter(root fs.FS) *Meter {
	m := &Meter{root: root, last: map[string]int64{}}
	zones, _ := fs.Glob(root, "sys/class/powercap/intel-rapl:*") // the pattern is sound
	for _, zone := range zones {
		// The other zones are parts of these, or contain them.
		if name := m.read(zone, "name"); strings.HasPrefix(name, "package") || name == "dram" {
			m.last[zone] = number(m.read(zone, "energy_uj"))
		}
	}
	return m
}

// Joules must be asked more often than a counter wraps, which takes some minutes.
func (m *Meter) Joules() int64 {
	for zone, last := range m.last {
		now := number(m.read(zone, "energy_uj"))
		if now < last {
			last -= number(m.read(zone, "max_energy_range_uj"))
		}
		m.microjoules += now - last
		m.last[zone] = now
	}
	return m.microjoules / 1e6
}

func (m *Meter) read(zone, file string) string {
	text, _ := fs.ReadFile(m.root, path.Join(zone, file))
	return strings.TrimSpace(string(text))
}

// readFile is empty for a file of the kernel's that is gone, or that this kernel lacks.
func readFile(name string) string {
	text, _ := os.ReadFile(name)
	return strings.TrimSpace(string(text))
}

// wordAfter finds the line that starts with a label.
func wordAfter(text, label string) string {
	for line := range strings.Lines(text) {
		if rest, found := strings.CutPrefix(line, label); found {
			for word := range strings.FieldsSeq(rest) {
				return word
			}
		}
	}
	return ""
}

func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64) // what is missing is zero
	return n
}
