package view

import "testing"

func TestFormulasAreMadeInert(t *testing.T) {
	for _, text := range []string{"=1+1", "+1", "-1", "@SUM(A1)", "\tx", "\rx", "  =1", "\n=1", "＝1"} {
		if got := Inert(text); got != "'"+text {
			t.Errorf("%q is written as %q", text, got)
		}
	}
	for _, text := range []string{"", "a=1", "12_[1-3]", "größe"} {
		if got := Inert(text); got != text {
			t.Errorf("%q is written as %q", text, got)
		}
	}
}
