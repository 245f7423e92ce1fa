package hostlist

import (
	"fmt"
	"strings"

	"sluice/internal/plaintext"
)

// ListOrFile returns text, or where that has a slash the list in the file that it names.
func ListOrFile(text string, readFile func(path string) ([]byte, error)) (string, error) {
	if strings.Contains(text, "/") {
		return Load(text, readFile)
	}
	return text, nil
}

// Load returns the list in a file, in which # starts a comment.
func Load(path string, readFile func(path string) ([]byte, error)) (string, error) {
	content, err := readFile(path)
	if err != nil {
		return "", err
	}
	text, err := plaintext.Clean(string(content))
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	var terms []string
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		terms = append(terms, Terms(line)...)
	}
	if len(terms) == 0 {
		return "", fmt.Errorf("%s names no node", path)
	}
	return strings.Join(terms, ","), nil
}
