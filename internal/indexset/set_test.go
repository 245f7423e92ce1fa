package indexset

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestAgreesWithPlainLists(t *testing.T) {
	numbers := rapid.SliceOf(rapid.Uint32Range(0, 40))
	rapid.Check(t, func(t *rapid.T) {
		a, b := numbers.Draw(t, "a"), numbers.Draw(t, "b")
		for n := range uint32(42) {
			inA, inB := slices.Contains(a, n), slices.Contains(b, n)
			got := []bool{Of(a...).Union(Of(b...)).Has(n), Of(a...).Intersect(Of(b...)).Has(n), Of(a...).Minus(Of(b...)).Has(n)}
			if want := []bool{inA || inB, inA && inB, inA && !inB}; !slices.Equal(got, want) {
				t.Fatalf("%d in the union, intersection and difference: %v, want %v", n, got, want)
			}
			if !Of(a...).Without(n).Equal(Of(a...).Minus(Of(n))) {
				t.Fatalf("Without(%d) differs from Minus", n)
			}
		}
	})
}

func TestText(t *testing.T) {
	for text, want := range map[string]string{"9,0-5,3": "0-5,9", "1-5:2": "1,3,5", "1-100:2": "1-99:2", "4294967295": "4294967295"} {
		if set, err := Parse(text); err != nil || set.Stepped() != want {
			t.Errorf("%s reads as %s, %v; want %s", text, set.Stepped(), err, want)
		}
	}
	for _, text := range []string{"5-1", "one", "1,", "1:2", "1-5:0", "-1", "0-4000000000:2"} {
		if _, err := Parse(text); err == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("0-5,9,20-40:2")
	f.Fuzz(func(t *testing.T, text string) {
		set, err := Parse(text)
		if err != nil {
			return
		}
		if again, err := Parse(set.Stepped()); err != nil || !again.Equal(set) {
			t.Errorf("%q prints as %q, which reads as %v, %v", text, set.Stepped(), again, err)
		}
	})
}
