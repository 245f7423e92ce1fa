//go:build !plainfork && !race

package forkexec

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAllowsTracing(t *testing.T) {
	sysctl, err := os.Create(filepath.Join(t.TempDir(), "suid_dumpable"))
	if err != nil {
		t.Fatal(err)
	}
	defer sysctl.Close()
	if !allowsTracing(-1) {
		t.Error("a setting that cannot be read passes for safe")
	}
	for mode, want := range map[string]bool{"0\n": false, "1\n": true, "2\n": false, "": true} {
		if err := os.WriteFile(sysctl.Name(), []byte(mode), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := allowsTracing(int(sysctl.Fd())); got != want {
			t.Errorf("%q: got %v", mode, got)
		}
	}
}
