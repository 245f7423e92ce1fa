package getopt

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// Table describes a command line.
type Table struct {
	// Usage is what follows the command's name, as in "[OPTION]... JOB...".
	Usage string
	// About opens the help, and Notes closes it.
	About, Notes string
	Options      []Option
	// StopAtOperand leaves all from the first operand on unparsed, for a script's or a program's own options.
	StopAtOperand bool
}

// Use is one appearance of an option.
type Use struct {
	Index int // in Table.Options
	Value string
}

// Parse applies the options set in the environment and then those in args, and returns the operands.
func (t *Table) Parse(args []string) ([]string, error) {
	uses, operands, err := t.Scan(args)
	if err != nil {
		return nil, err
	}
	for i := range t.Options {
		option := &t.Options[i]
		if option.Env == "" || slices.ContainsFunc(uses, func(use Use) bool { return use.Index == i }) {
			continue
		}
		if value := os.Getenv(option.Env); value != "" {
			if err := option.Set(value); err != nil {
				return nil, fmt.Errorf("%s: %w", option.Env, err)
			}
		}
	}
	for _, use := range uses {
		if err := t.Options[use.Index].Apply(use.Value); err != nil {
			return nil, err
		}
	}
	return operands, nil
}

// Scan finds the options and operands in args. It applies nothing, and is safe for concurrent use.
func (t *Table) Scan(args []string) (uses []Use, operands []string, err error) {
	s := scanner{options: t.Options, rest: args}
	for len(s.rest) > 0 && err == nil {
		switch word := s.next(); {
		case word == "--":
			return s.uses, append(operands, s.rest...), nil
		case strings.HasPrefix(word, "--"):
			err = s.long(word[2:])
		case len(word) > 1 && word[0] == '-':
			err = s.short(word[1:])
		case t.StopAtOperand:
			return s.uses, args[len(args)-len(s.rest)-1:], nil
		default:
			operands = append(operands, word)
		}
	}
	return s.uses, operands, err
}

type scanner struct {
	options []Option
	rest    []string
	uses    []Use
}

func (s *scanner) next() string {
	word := s.rest[0]
	s.rest = s.rest[1:]
	return word
}

func (s *scanner) long(word string) error {
	name, value, attached := strings.Cut(word, "=")
	index, err := s.findLong(name)
	if err != nil {
		return err
	}
	if attached && s.options[index].Value == "" {
		return fmt.Errorf("option '%s' doesn't allow an argument", s.options[index].Name())
	}
	return s.add(index, value, attached)
}

func (s *scanner) findLong(name string) (int, error) {
	var candidates []int
	begins := func(long string) bool { return name != "" && strings.HasPrefix(long, name) }
	for i := range s.options {
		option := &s.options[i]
		if begins(option.Long) || slices.ContainsFunc(option.Aliases, begins) {
			if option.Long == name || slices.Contains(option.Aliases, name) {
				return i, nil
			}
			candidates = append(candidates, i)
		}
	}
	switch len(candidates) {
	case 0:
		return 0, fmt.Errorf("unrecognized option '--%.60s'", name)
	case 1:
		return candidates[0], nil
	}
	var names []string
	for _, i := range candidates {
		names = append(names, s.options[i].Name())
	}
	return 0, fmt.Errorf("option '--%s' is ambiguous; it could be %s", name, strings.Join(names, ", "))
}

func (s *scanner) short(letters string) error {
	for at, letter := range letters {
		index := slices.IndexFunc(s.options, func(o Option) bool { return o.Short != 0 && rune(o.Short) == letter })
		if index < 0 {
			return fmt.Errorf("invalid option -- %q", letter)
		}
		if s.options[index].Value != "" {
			return s.add(index, letters[at+1:], at+1 < len(letters))
		}
		s.uses = append(s.uses, Use{Index: index})
	}
	return nil
}

func (s *scanner) add(index int, value string, attached bool) error {
	switch option := &s.options[index]; {
	case attached || option.Value == "" || option.Need == Optional:
	case len(s.rest) > 0 && (option.Need == Required || !strings.HasPrefix(s.rest[0], "-")):
		value = s.next()
	case option.Need == Required:
		return fmt.Errorf("option '%s' requires an argument", option.Name())
	}
	s.uses = append(s.uses, Use{index, value})
	return nil
}
