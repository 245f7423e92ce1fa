package db

import (
	"os"
	"path/filepath"
	"testing"
)

func TestLaidOutLogKeepsItsLengthAndSurvivesACrash(t *testing.T) {
	store := newSQLite(t)()
	length := func() int64 {
		info, err := os.Stat(store.file + "-wal")
		must(t, err)
		return info.Size()
	}
	_, err := store.Claim("first")
	must(t, err)
	laidOut := length()
	fence, err := store.Claim("second")
	must(t, err)
	if laidOut < logBytes || length() != laidOut {
		t.Errorf("the log had %d bytes, and then %d", laidOut, length())
	}

	crashed := filepath.Join(t.TempDir(), "db")
	for _, suffix := range []string{"", "-wal"} {
		content, err := os.ReadFile(store.file + suffix)
		must(t, err)
		must(t, os.WriteFile(crashed+suffix, content, 0o600))
	}
	recovered, err := OpenSQLite(crashed)
	found, err := opened(t, recovered, err).Fence(t.Context())
	must(t, err)
	same(t, "the stamp", fence.Stamp, found.Stamp)
}
