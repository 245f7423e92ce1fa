package limit

import (
	"encoding/json"
	"testing"
)

func FuzzJSON(f *testing.F) {
	for _, seed := range []string{"90", "90.0", `"unlimited"`, "null", "-1"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var read, again Limit
		if json.Unmarshal(text, &read) != nil {
			return
		}
		if written, err := json.Marshal(read); err != nil || json.Unmarshal(written, &again) != nil || again != read {
			t.Fatalf("%v comes back as %v", read, again)
		}
	})
}
