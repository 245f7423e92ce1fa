package outbox

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestResults(t *testing.T) {
	t.Setenv("SECRET", "leaked")
	box := New()
	go box.Run(t.Context())
	for _, c := range []struct {
		script, want string
		timeout      time.Duration
	}{
		{"true", "<nil>", time.Minute},
		{`echo "$0/$GIVEN/$SECRET." >&2; exit 3`, "exit status 3: a b/yes/.", time.Minute},
		{"yes | head -c 100000; false", "exit status 1: y\ny", time.Minute},
		{"sleep 1000 & wait", "it ran for over 20ms", 20 * time.Millisecond},
	} {
		done := make(chan error)
		if err := box.Add(Program{"/bin/sh", []string{"-c", c.script, "a b"}, []string{"GIVEN=yes"}, nil, c.timeout, false, func(err error) { done <- err }}); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(<-done); !strings.Contains(got, c.want) || len(got) > 2*maxOutput {
			t.Errorf("%s gave %q, want %q", c.script, got, c.want)
		}
	}
}

func TestAddNeverBlocks(t *testing.T) {
	box := New()
	for i := range maxWaiting + 1 {
		if err := box.Add(Program{}); errors.Is(err, ErrFull) != (i == maxWaiting) {
			t.Fatalf("program %d gave %v", i, err)
		}
	}
}
