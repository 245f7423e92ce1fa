package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEveryCommandHasAManualPage(t *testing.T) {
	dir := t.TempDir()
	if err := writeManual(t.Context(), []string{dir}); err != nil {
		t.Fatal(err)
	}
	for _, command := range commands {
		page, err := os.ReadFile(filepath.Join(dir, "man8", "sluiced-"+command.name+".8"))
		if err != nil || !strings.Contains(string(page), `\fB\-h, \-\-help\fR`) {
			t.Errorf("the page of %s is %q, %v", command.name, page, err)
		}
	}
}
