package filepattern

import (
	"path/filepath"
	"slices"
)

// Programs expands patterns, each in reverse order of name as Slurm does. One that matches nothing
// stays, so that it fails.
func Programs(patterns []string) []string {
	var paths []string
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(pattern) // a malformed pattern is taken for a path
		if len(matches) == 0 {
			matches = []string{pattern}
		}
		slices.Reverse(matches)
		paths = append(paths, matches...)
	}
	return paths
}
