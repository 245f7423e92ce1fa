package hostlist

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestExpand(t *testing.T) {
	for list, want := range map[string]string{
		"":              "",
		"n[1-3],g1":     "n1 n2 n3 g1",
		"c[08-11]":      "c08 c09 c10 c11",
		"n[9-10,007]":   "n9 n10 n007",
		"r[1-2]n[1-2]":  "r1n1 r1n2 r2n1 r2n2",
		"a[1,3-4]-ib":   "a1-ib a3-ib a4-ib",
		"a b,,a\r\nc\n": "a b a c",
	} {
		names, err := Expand(list)
		if got := strings.Join(names, " "); err != nil || got != want {
			t.Errorf("Expand(%q) = %q, %v; want %q", list, got, err, want)
		}
	}
}

func TestExpandRefuses(t *testing.T) {
	for list, cause := range map[string]string{
		"n[1-3":                          "brackets",
		"n1]":                            "brackets",
		"n[]":                            "neither",
		"n[3-1]":                         "rising",
		"n[a-c]":                         "a-c",
		"n[[1]]":                         "neither",
		"n[0-999999999999]":              "more than 262144",
		"a[0-999]b[0-999]":               "more than 262144",
		strings.Repeat("x", 255) + "[1]": "longer than 255",
	} {
		if _, err := Expand(list); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("Expand(%.20q): %v; want an error with %q", list, err, cause)
		}
	}
}

func TestFold(t *testing.T) {
	for _, c := range []struct{ names, inOrder, sorted string }{
		{"n1 n2 n3 n5 g1", "n[1-3,5],g1", "g1,n[1-3,5]"},
		{"c009 c010 c011", "c[009-011]", "c[009-011]"},
		{"n10 n9 n9 n", "n[10,9,9],n", "n,n[9-10]"},
		{"r10n1 r2n2 r2n1", "r10n1,r2n[2,1]", "r2n[1-2],r10n1"},
		{"n01 n1 n02 n2", "n[01,1,02,2]", "n[1-2,01-02]"},
	} {
		names := strings.Fields(c.names)
		if inOrder, sorted := Fold(names), FoldSorted(names); inOrder != c.inOrder || sorted != c.sorted {
			t.Errorf("%s folds to %s and %s; want %s and %s", c.names, inOrder, sorted, c.inOrder, c.sorted)
		}
	}
}

func TestFoldExpandsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SliceOf(rapid.StringMatching(`(n|r1n)[019]{0,3}(-ib)?`)).Draw(t, "names")
		if back, err := Expand(Fold(names)); err != nil || !slices.Equal(back, names) {
			t.Fatalf("%q came back as %q, %v", Fold(names), back, err)
		}
	})
}

func FuzzExpand(f *testing.F) {
	f.Add("r[1-2]n[08-11,5]-ib,g1")
	f.Fuzz(func(t *testing.T, list string) {
		names, err := Expand(list)
		if err != nil {
			return
		}
		count, _ := Count(list)
		if back, err := Expand(Fold(names)); err != nil || !slices.Equal(back, names) || count != len(names) {
			t.Fatalf("%d names, counted as %d, came back as %d, %v", len(names), count, len(back), err)
		}
	})
}
