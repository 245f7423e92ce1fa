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

// stream answers with an object whose list is written as it is made, one item a line. The members that rest
// returns follow the list. After the first chunk an error can only break the connection, which is what keeps
// a short list from passing for a whole one.
func stream[T any](w http.ResponseWriter, name string, items iter.Seq2[*T, error], rest func() map[string]any) {
	var text bytes.Buffer
	encoder := fastjson.NewEncoder(&text)
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(&text, "{%q:[", name)
	separator, begun := "\n", false
	for item, err := range items {
		if err == nil {
			text.WriteString(separator)
			err = encoder.Encode(item)
		}
		switch {
		case err != nil && begun:
			slog.Warn("a list was broken off", "list", name, "error", err)
			panic(http.ErrAbortHandler)
		case err != nil:
			problem.Write(w, err)
			return
		}
		text.Truncate(text.Len() - 1) // the encoder's newline, which goes after the comma
		separator = ",\n"
		if text.Len() >= chunkSize {
			if _, err := text.WriteTo(w); err != nil {
				return
			}
			begun = true
		}
	}
	members, _ := fastjson.Marshal(rest()) // numbers and text
	text.WriteString("\n],")
	text.Write(members[1:])
	text.WriteByte('\n')
	_, _ = text.WriteTo(w)
}
