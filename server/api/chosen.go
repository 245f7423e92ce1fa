package api

import (
	"bytes"
	"reflect"
	"slices"
	"strconv"
	"strings"

	fastjson "github.com/goccy/go-json"

	"sluice/openapi/sluicev1"
)

// A jobField is a field of a job, by its name in the spec and its place in the struct.
type jobField struct {
	name  string
	index int
}

// chosenFields finds the fields of these names, which the service has checked.
func chosenFields(names []string) []jobField {
	chosen := make([]jobField, len(names))
	for field := range reflect.TypeFor[sluicev1.Job]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		for i, given := range names {
			if strings.EqualFold(strings.TrimSpace(given), name) {
				chosen[i] = jobField{name, field.Index[0]}
			}
		}
	}
	return chosen
}

// jobLines returns what writes a job as a line of JSON. With a few fields chosen it looks at those alone:
// finding the other hundred empty was a third of the controller's work for squeue.
func jobLines(names []string) func(*bytes.Buffer, *sluicev1.Job) error {
	if len(names) == 0 {
		return writeLine[sluicev1.Job]
	}
	fields := chosenFields(names)
	slices.SortFunc(fields, func(a, b jobField) int { return a.index - b.index })
	fields = slices.Compact(fields)
	return func(text *bytes.Buffer, job *sluicev1.Job) error {
		all, separator := reflect.ValueOf(job).Elem(), `"`
		text.WriteByte('{')
		for _, field := range fields {
			value := all.Field(field.index)
			if value.IsZero() || value.Kind() == reflect.Slice && value.Len() == 0 {
				continue
			}
			text.WriteString(separator)
			text.WriteString(field.name)
			text.WriteString(`":`)
			if err := writeValue(text, value); err != nil {
				return err
			}
			separator = `,"`
		}
		text.WriteString("}\n")
		return nil
	}
}

// writeValue spares numbers and plain words the encoder, whose setting up costs more than they do.
func writeValue(text *bytes.Buffer, value reflect.Value) error {
	switch bare := value.Type().PkgPath() == ""; { // a named type may have a form of its own
	case bare && value.CanInt():
		text.Write(strconv.AppendInt(text.AvailableBuffer(), value.Int(), 10))
	case bare && value.CanUint():
		text.Write(strconv.AppendUint(text.AvailableBuffer(), value.Uint(), 10))
	case bare && value.Kind() == reflect.String && !strings.ContainsFunc(value.String(), needsEscape):
		text.Write(append(append(append(text.AvailableBuffer(), '"'), value.String()...), '"'))
	default:
		if err := fastjson.NewEncoder(text).Encode(value.Addr().Interface()); err != nil {
			return err
		}
		text.Truncate(text.Len() - 1) // its newline
	}
	return nil
}

func needsEscape(r rune) bool {
	return r < ' ' || r > '~' || r == '"' || r == '\\' || r == '<' || r == '>' || r == '&'
}
