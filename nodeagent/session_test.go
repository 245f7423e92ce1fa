package nodeagent

import (
	"log/slog"
	"strings"
	"testing"
	"time"

	"sluice/openapi/agentv1"
)

func TestAWrongClockIsNamedAndEndsNoJobEarly(t *testing.T) {
	var log strings.Builder
	agent := &Agent{Options: Options{Log: slog.New(slog.NewTextHandler(&log, nil))}}
	local := time.Now().Unix()
	desired := agentv1.Desired{Now: local - 600, Assignments: make([]agentv1.Assignment, 1)}
	desired.Assignments[0].Control.Deadline = desired.Now + 60
	agent.toLocalTime(&desired)
	if left := desired.Assignments[0].Control.Deadline - local; left < 60 || left > 120 {
		t.Errorf("a job with 60 s to go has %d s on a node whose clock is ten minutes ahead", left)
	}
	if !strings.Contains(log.String(), "clock skew") {
		t.Errorf("the log says: %s", &log)
	}
}
