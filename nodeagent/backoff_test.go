package nodeagent

import (
	"testing"
	"time"
)

func TestBackoffSlowsOnlyWhileTriesTimeOut(t *testing.T) {
	var backoff Backoff
	for _, step := range []struct {
		tries    int
		lasted   time.Duration
		answered bool
		most     time.Duration
	}{
		{1, time.Millisecond, false, firstPause},
		{20, time.Millisecond, false, longestPause},
		{2, 4 * time.Second, false, overloadPause},
		{1, time.Millisecond, false, longestPause},
		{1, time.Minute, true, firstPause},
	} {
		for range step.tries {
			backoff.After(step.lasted, step.answered)
		}
		if backoff.most != step.most {
			t.Errorf("after %+v, a pause is at most %v", step, backoff.most)
		}
	}
}
