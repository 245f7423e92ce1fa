package contain

import (
	"fmt"
	"testing"
)

// A process must not be able to hide from its shepherd by its choice of name.
func FuzzParseStat(f *testing.F) {
	f.Add("sleep")
	f.Add("a) S 1 1 1 (\n")
	f.Fuzz(func(t *testing.T, name string) {
		got, ok := parseStat(9, fmt.Appendf(nil, "9 (%s) R 8 7 6 0 -1 4194304\n", name))
		if want := (Process{ID: 9, Parent: 8, Group: 7, State: "R", Name: name}); !ok || got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	})
}
