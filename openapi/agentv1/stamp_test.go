package agentv1

import "testing"

func TestFollows(t *testing.T) {
	seen := Stamp{Cluster: "a", Epoch: 5, Leader: "x", Opened: 80, Sequence: 100}
	for name, c := range map[string]struct {
		stamp   Stamp
		follows bool
	}{
		"the same":                    {seen, true},
		"later":                       {Stamp{Cluster: "a", Epoch: 5, Leader: "x", Opened: 80, Sequence: 101}, true},
		"a new leader":                {Stamp{Cluster: "a", Epoch: 6, Leader: "y", Opened: 100, Sequence: 100}, true},
		"late":                        {Stamp{Cluster: "a", Epoch: 5, Leader: "x", Opened: 80, Sequence: 99}, false},
		"a deposed leader":            {Stamp{Cluster: "a", Epoch: 4, Leader: "w", Opened: 1, Sequence: 80}, false},
		"another cluster":             {Stamp{Cluster: "b", Epoch: 9, Leader: "y", Opened: 500, Sequence: 500}, false},
		"restored, in the same epoch": {Stamp{Cluster: "a", Epoch: 5, Leader: "y", Opened: 80, Sequence: 200}, false},
		"restored, and caught up":     {Stamp{Cluster: "a", Epoch: 6, Leader: "y", Opened: 90, Sequence: 200}, false},
	} {
		if err := c.stamp.Follows(seen); (err == nil) != c.follows {
			t.Errorf("%s: %v", name, err)
		}
	}
}
