package constraint

import (
	"fmt"
	"strings"
	"testing"
)

func TestExpansion(t *testing.T) {
	for text, want := range map[string]string{
		"foo|bar&baz":                     "[[foo] [bar baz]]",
		"(a|b)&(c|d)|(e&f)":               "[[a c] [a d] [b c] [b d] [e f]]",
		"[a|b]&x1":                        "[[a x1] [b x1]]",
		"x1&(x2|a|x1)":                    "[[a x1] [x1]]",
		"x1&x2":                           "x1 and x2 are mutually exclusive",
		"a*2&x1":                          "counts cannot be used with a changeable feature",
		strings.Repeat("(a|b)&", 9) + "c": "it has more than 256 alternatives",
	} {
		parsed, err := Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		expanded, err := parsed.Expanded(func(a, b string) bool { return a[0] == 'x' && b[0] == 'x' })
		got := fmt.Sprint(expanded.Alternatives())
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}
