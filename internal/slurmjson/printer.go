package slurmjson

import (
	"encoding/json"
	"strconv"

	"sluice/internal/limit"
)

// printer lays out JSON, or YAML in block style. A YAML library would need a whole list in memory, at many
// times the size of its text.
type printer struct {
	text   []byte
	yaml   bool
	indent bool // JSON has a line for each value
	depth  int
	empty  bool // the innermost object or list has nothing in it yet
	dash   bool // a YAML list item has just begun, so a key may follow on its line
}

// key is a field's name as each format writes it.
type key struct{ json, yaml string }

func keyOf(name string) key {
	quoted := strconv.Quote(name) + ":"
	if _, err := strconv.Atoi(name); err == nil {
		return key{quoted, quoted}
	}
	return key{quoted, name + ":"}
}

func (p *printer) open(bracket byte) {
	if !p.yaml {
		p.text = append(p.text, bracket)
	}
	p.depth++
	p.empty = true
}

func (p *printer) close(bracket byte) {
	switch {
	case !p.yaml:
		if p.indent && !p.empty {
			p.newLine(p.depth - 1)
		}
		p.text = append(p.text, bracket)
	case p.empty && bracket == ']':
		p.text = append(p.scalar(), "[]"...)
	case p.empty:
		p.text = append(p.scalar(), "{}"...)
	}
	p.depth--
	p.empty = false
}

// next begins an entry of the innermost object or list.
func (p *printer) next() {
	switch {
	case !p.yaml:
		if !p.empty {
			p.text = append(p.text, ',')
		}
		if p.indent {
			p.newLine(p.depth)
		}
	case p.dash:
		p.text = p.scalar()
	case p.depth > 1 || !p.empty:
		p.newLine(p.depth - 1)
	}
	p.empty = false
}

func (p *printer) newLine(depth int) {
	p.text = append(p.text, '\n')
	for range depth {
		p.text = append(p.text, ' ', ' ')
	}
}

func (p *printer) key(k key) {
	p.next()
	if p.yaml {
		p.text = append(p.text, k.yaml...)
	} else {
		p.text = append(p.text, k.json...)
	}
	if p.indent {
		p.text = append(p.text, ' ')
	}
}

func (p *printer) item() {
	p.next()
	if p.yaml {
		p.text = append(p.text, '-')
		p.dash = true
	}
}

// scalar returns the text, ready for a value that stays on its line.
func (p *printer) scalar() []byte {
	if p.yaml {
		p.dash = false
		return append(p.text, ' ')
	}
	return p.text
}

func (p *printer) bool(b bool) { p.text = strconv.AppendBool(p.scalar(), b) }

func (p *printer) int(n int64) { p.text = strconv.AppendInt(p.scalar(), n, 10) }

func (p *printer) string(s string) {
	p.text = p.scalar()
	switch {
	case needsNoEscape(s):
		p.text = append(append(append(p.text, '"'), s...), '"')
	case p.yaml:
		p.text = strconv.AppendQuote(p.text, s) // YAML has all of Go's escapes
	default:
		quoted, _ := json.Marshal(s)
		p.text = append(p.text, quoted...)
	}
}

func needsNoEscape(s string) bool {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			return false
		}
	}
	return true
}

// wrapped writes Slurm's {set, infinite, number}.
func (p *printer) wrapped(l limit.Limit, most int64) {
	number, set := l.Number()
	if set && !p.yaml && !p.indent { // a third of a job's text, so worth a short cut
		p.text = append(p.text, `{"set":true,"infinite":false,"number":`...)
		p.text = append(strconv.AppendInt(p.text, min(number, most), 10), '}')
		return
	}
	p.open('{')
	p.key(key{`"set":`, "set:"})
	p.bool(set)
	p.key(key{`"infinite":`, "infinite:"})
	p.bool(l.IsUnlimited())
	p.key(key{`"number":`, "number:"})
	p.int(min(number, most))
	p.close('}')
}
