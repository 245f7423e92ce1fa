// Package rlimits carries a submitter's soft resource limits to the job's tasks, in one variable of the environment.
package rlimits

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// Variable holds NAME=number, with commas between. The word "asked" comes first where the user chose the list.
const Variable = "SLUICE_LIMITS"

const asked = "asked"

// Names is the limits that can be passed on, in the order of resources.
var Names = []string{"AS", "CORE", "CPU", "DATA", "FSIZE", "MEMLOCK", "NOFILE", "NPROC", "RSS", "STACK"}

var resources = [...]int{
	unix.RLIMIT_AS, unix.RLIMIT_CORE, unix.RLIMIT_CPU, unix.RLIMIT_DATA, unix.RLIMIT_FSIZE,
	unix.RLIMIT_MEMLOCK, unix.RLIMIT_NOFILE, unix.RLIMIT_NPROC, unix.RLIMIT_RSS, unix.RLIMIT_STACK,
}

// ParseNames reads a list of names, ALL or NONE. The result is never nil.
func ParseNames(list string) ([]string, error) {
	names := []string{}
	for name := range strings.FieldsFuncSeq(strings.ToUpper(list), func(r rune) bool { return r == ',' || r == ' ' }) {
		switch name = strings.TrimPrefix(name, "RLIMIT_"); {
		case name == "ALL":
			names = slices.Clone(Names)
		case slices.Contains(Names, name):
			names = append(names, name)
		case name != "NONE":
			return nil, fmt.Errorf("%.40q is not ALL, NONE or one of %s", name, strings.Join(Names, ", "))
		}
	}
	return names, nil
}

// startingOpenFiles is the soft limit that the process started with. Go raises it, and gives the original back only
// on the way to an exec. From the first call on, the children of os/exec get the raised one.
var startingOpenFiles = sync.OnceValue(func() uint64 {
	raised := own(unix.RLIMIT_NOFILE)
	_ = syscall.Exec("", nil, nil)                    // fails, as meant
	defer unix.Setrlimit(unix.RLIMIT_NOFILE, &raised) //nolint:errcheck // it was in force a moment ago
	return own(unix.RLIMIT_NOFILE).Cur
})

// soft is a limit as the process started with it.
func soft(resource int) uint64 {
	if resource == unix.RLIMIT_NOFILE {
		return startingOpenFiles()
	}
	return own(resource).Cur
}

// Capture returns the variable for the calling process. With chosen nil, the site's settings pick among all.
func Capture(chosen []string) string {
	var items []string
	if chosen != nil {
		items = append(items, asked)
	}
	for i, name := range Names {
		if chosen == nil || slices.Contains(chosen, name) {
			items = append(items, name+"="+strconv.FormatUint(soft(resources[i]), 10))
		}
	}
	return Variable + "=" + strings.Join(items, ",")
}

func own(resource int) (limit unix.Rlimit) {
	_ = unix.Getrlimit(resource, &limit) // it fails only for an unknown resource
	return limit
}

// Change is a limit to set.
type Change struct {
	Resource int
	Limit    unix.Rlimit
}

// Changes says what a child of this process must set to have the limits in the variable's value, as far as the
// hard limits allow, and otherwise those that this process started with.
func Changes(value string, withheld []string) []Change {
	changes := appendChange(nil, unix.RLIMIT_NOFILE, startingOpenFiles())
	for item := range strings.SplitSeq(value, ",") {
		if item == asked {
			withheld = nil
		}
		name, number, _ := strings.Cut(item, "=")
		at := slices.Index(Names, name)
		if wanted, err := strconv.ParseUint(number, 10, 64); at >= 0 && err == nil && !slices.Contains(withheld, name) {
			changes = slices.DeleteFunc(changes, func(change Change) bool { return change.Resource == resources[at] })
			changes = appendChange(changes, resources[at], wanted)
		}
	}
	return changes
}

func appendChange(changes []Change, resource int, wanted uint64) []Change {
	limit := own(resource)
	if wanted = min(wanted, limit.Max); wanted == limit.Cur {
		return changes
	}
	return append(changes, Change{resource, unix.Rlimit{Cur: wanted, Max: limit.Max}})
}
