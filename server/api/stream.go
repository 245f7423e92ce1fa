package api

import (
	"bytes"
	"fmt"
	"iter"
	"log/slog"
	"net/http"

	fastjson "github.com/goccy/go-json"

	"sluice/server/problem"
)

const chunkSize = 64 << 10

// A layout is how a list is written.
type layout[T any] struct {
	contentType, head string
	item              func(*bytes.Buffer, *T) error
	tail              func(*bytes.Buffer) // may be nil
}

// asObject is a JSON object with the list under a name, one item a line. The members that rest returns follow it.
func asObject[T any](name string, line func(*bytes.Buffer, *T) error, rest func() map[string]any) layout[T] {
	separator := "\n"
	return layout[T]{
		contentType: "application/json", head: fmt.Sprintf("{%q:[", name),
		item: func(text *bytes.Buffer, item *T) error {
			text.WriteString(separator)
			err := line(text, item)
			text.Truncate(text.Len() - 1) // the newline goes after the comma
			separator = ",\n"
			return err
		},
		tail: func(text *bytes.Buffer) {
			members, _ := fastjson.Marshal(rest()) // numbers and text
			fmt.Fprintf(text, "\n],%s\n", members[1:])
		},
	}
}

func writeLine[T any](text *bytes.Buffer, item *T) error {
	return fastjson.NewEncoder(text).Encode(item)
}

// stream answers with a list that is written as it is made. After the first chunk an error can only break
// the connection, which is what keeps a short list from passing for a whole one.
func stream[T any](w http.ResponseWriter, items iter.Seq2[*T, error], as layout[T]) {
	text, begun := bytes.NewBufferString(as.head), false
	w.Header().Set("Content-Type", as.contentType)
	for item, err := range items {
		if err == nil {
			err = as.item(text, item)
		}
		switch {
		case err != nil && begun:
			slog.Warn("a list was broken off", "error", err)
			panic(http.ErrAbortHandler)
		case err != nil:
			problem.Write(w, err)
			return
		}
		if text.Len() >= chunkSize {
			if _, err := text.WriteTo(w); err != nil {
				return
			}
			begun = true
		}
	}
	if as.tail != nil {
		as.tail(text)
	}
	_, _ = text.WriteTo(w)
}
