package getopt

import "strings"

// Abbreviates reports that a word is the full one, or at least that many of its first letters, in any case.
func Abbreviates(word, full string, least int) bool {
	return len(word) >= least && len(word) <= len(full) && strings.EqualFold(word, full[:len(word)])
}
