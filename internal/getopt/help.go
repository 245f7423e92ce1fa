package getopt

import (
	"fmt"
	"io"
	"strings"
)

const (
	helpColumn = 32
	helpWidth  = 100
)

// WriteUsage writes the one line that shows how a command is called.
func (t *Table) WriteUsage(w io.Writer, command string) {
	fmt.Fprintln(w, "Usage:", command, t.Usage)
}

// WriteHelp writes the usage and every option that has help.
func (t *Table) WriteHelp(w io.Writer, command string) {
	t.WriteUsage(w, command)
	fmt.Fprintf(w, "%s\n\n", t.About)
	for i := range t.Options {
		option := &t.Options[i]
		if option.Help == "" {
			continue
		}
		help := option.Help
		if option.Env != "" {
			help += " [$" + option.Env + "]"
		}
		indent := "  "
		if option.Short == 0 {
			indent += "    " // long names line up
		}
		writeEntry(w, indent+option.Synopsis(), help)
	}
	if t.Notes != "" {
		fmt.Fprintf(w, "\n%s\n", t.Notes)
	}
}

// Synopsis is the option's names and its value, as in "-t, --time=TIME".
func (o *Option) Synopsis() string {
	names, joint := o.Name(), "="
	if o.Long == "" {
		joint = " "
	} else if o.Short != 0 {
		names = "-" + string(o.Short) + ", " + o.Name()
	}
	switch {
	case o.Value == "":
		return names
	case o.Need == Required:
		return names + joint + o.Value
	}
	return names + "[" + strings.TrimSpace(joint) + o.Value + "]"
}

func writeEntry(w io.Writer, line, help string) {
	if len(line) >= helpColumn {
		fmt.Fprintln(w, line)
		line = ""
	}
	for word := range strings.FieldsSeq(help) {
		if len(line)+len(word) >= helpWidth {
			fmt.Fprintln(w, line)
			line = ""
		}
		line = fmt.Sprintf("%-*s %s", helpColumn, line, word)
	}
	fmt.Fprintln(w, line)
}
