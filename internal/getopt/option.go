// Package getopt parses command lines as GNU getopt_long does, from a table that also writes the help.
//
// Short options bundle, long ones may be shortened while they stay unambiguous, and options may follow
// operands. A line is scanned whole before any option is applied.
package getopt

import (
	"errors"
	"fmt"
	"strings"
)

// Option is one row of a Table.
type Option struct {
	Short byte
	Long  string
	// Aliases are other long names.
	Aliases []string
	// Value names the option's value in the help, as in "LIST". An option without one is a flag.
	Value string
	Need  Need
	// Env is a variable that gives the option's default. For a flag, any value sets it.
	Env string
	// Help is one sentence. An option without one is left out of the help.
	Help string
	// Lack is set on an option of Slurm's that Set only warns of or refuses, for the manual to list.
	Lack *Lack
	// Set is called by Parse for each use, in order.
	Set func(value string) error
}

// Lack is why an option is not carried out.
type Lack struct {
	Why     string
	Refused bool // else the command warns and goes on
}

// Outcome says in words what the command does with the option.
func (l Lack) Outcome() string {
	if l.Refused {
		return "refused"
	}
	return "passed over with a warning"
}

// Refusal is the error of a refused option.
func (l Lack) Refusal(string) error { return errors.New("not supported: " + l.Why) }

// Need is whether an option that takes a value must have one.
type Need uint8

// The needs.
const (
	Required       Need = iota
	Optional            // only attached, as in --nice=5 or -k5
	OptionalOrNext      // attached, or the next word unless that begins with a dash
)

// Name is the option as a user would write it.
func (o *Option) Name() string {
	if o.Long == "" {
		return "-" + string(o.Short)
	}
	return "--" + o.Long
}

// Apply calls Set, and names the option in its error.
func (o *Option) Apply(value string) error {
	if err := o.Set(value); err != nil {
		return fmt.Errorf("%s: %w", o.Name(), err)
	}
	return nil
}

// Flag returns a Set that turns target on.
func Flag(target *bool) func(string) error { return Constant(target, true) }

// Constant returns a Set that stores a fixed value.
func Constant[T any](target *T, value T) func(string) error {
	return func(string) error { *target = value; return nil }
}

// Text returns a Set that keeps the last value given.
func Text(target *string) func(string) error {
	return func(value string) error { *target = value; return nil }
}

// Parsed returns a Set that keeps what parse makes of the last value given.
func Parsed[T any](target *T, parse func(string) (T, error)) func(string) error {
	return func(value string) (err error) { *target, err = parse(value); return err }
}

// List returns a Set that keeps the comma-separated items of the last value given.
func List(target *[]string) func(string) error {
	return func(value string) error { *target = Split(value); return nil }
}

// Gather returns a Set that keeps the comma-separated items of every value given.
func Gather(target *[]string) func(string) error {
	return func(value string) error { *target = append(*target, Split(value)...); return nil }
}

// Split cuts a list at the commas outside square brackets, and drops empty items and surrounding spaces.
func Split(list string) []string {
	var items []string
	bracketed := false
	for item := range strings.FieldsFuncSeq(list, func(r rune) bool {
		bracketed = r == '[' || bracketed && r != ']'
		return r == ',' && !bracketed
	}) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}
