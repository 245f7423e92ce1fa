package slurmconf

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOnlyACheckReadsACopiedInclude(t *testing.T) {
	dir := t.TempDir()
	gone, path := filepath.Join(dir, "gone"), filepath.Join(dir, "slurm.conf")
	if err := os.Mkdir(filepath.Join(dir, "parts"), 0o700); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"slurm.conf":     "Include " + gone + "/nodes.conf\nInclude " + gone + "/parts/*.conf\n",
		"nodes.conf":     "NodeName=n[1-3]\n",
		"parts/all.conf": "PartitionName=all Nodes=ALL\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	conf, standIns, err := LoadCopy(path)
	if err != nil || len(conf.Nodes) != 3 || len(conf.Partitions) != 1 || len(standIns) != 2 {
		t.Errorf("LoadCopy gave %+v, %q and %v", conf, standIns, err)
	}
	if _, err := Load(path); err == nil || !strings.Contains(err.Error(), "slurm.conf:1") {
		t.Errorf("Load gave %v", err)
	}
}
