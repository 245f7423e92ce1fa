package slurmconf

import "fmt"

// Support is what Sluice does about a setting.
type Support uint8

// The kinds of support.
const (
	Honoured    Support = iota
	Needless            // what it tunes does not exist here
	Unsupported         // named in a warning
	Refused             // guards access or isolation and is not implemented, so it stops the start
)

func (s Support) String() string {
	return [...]string{"honoured", "needless", "unsupported", "refused"}[s]
}

// Position is a line of a file.
type Position struct {
	File string
	Line int
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Finding is the first use of a setting.
type Finding struct {
	Position
	Setting string
	Support Support
	Advice  string // why it is needless, or what to do instead
}

// Error is a file that cannot be used.
type Error struct {
	Position
	Cause string
}

func (e *Error) Error() string { return fmt.Sprintf("%s: %s", e.Position, e.Cause) }
