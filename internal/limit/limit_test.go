package limit

import (
	"encoding/json"
	"testing"
)

func TestSurvivesJSON(t *testing.T) {
	for _, want := range []Limit{{}, Unlimited, Of(0), Of(90), Of(Max)} {
		text, err := json.Marshal(want)
		if err != nil {
			t.Fatal(err)
		}
		got := Of(7)
		if err := got.UnmarshalJSON(text); err != nil || got != want {
			t.Errorf("%v came back from %s as %v, %v", want, text, got, err)
		}
	}
}

func TestExceeds(t *testing.T) {
	for _, c := range []struct {
		request, ceiling Limit
		want             bool
	}{
		{Of(5), Of(5), false},
		{Of(6), Of(5), true},
		{Unlimited, Of(5), true},
		{Unlimited, Unlimited, false},
		{Unlimited, Limit{}, false},
		{Limit{}, Of(0), false},
	} {
		if got := c.request.Exceeds(c.ceiling); got != c.want {
			t.Errorf("%v exceeds %v = %v", c.request, c.ceiling, got)
		}
	}
}

func TestUnitsRoundUpAndDoNotOverflow(t *testing.T) {
	if got := Of(61).Per(60); got != Of(2) {
		t.Errorf("61 s = %v min", got)
	}
	if n, _ := Of(Max).Times(60).Number(); n < Max-60 {
		t.Errorf("the largest limit in seconds is %d", n)
	}
}
