package contain

import (
	"os"
	"strconv"
	"strings"
)

// readFile is empty for a file of the kernel's that is gone, or that this kernel lacks.
func readFile(name string) string {
	text, _ := os.ReadFile(name)
	return strings.TrimSpace(string(text))
}

// wordAfter finds the line that starts with a label.
func wordAfter(text, label string) string {
	for line := range strings.Lines(text) {
		if rest, found := strings.CutPrefix(line, label); found {
			for word := range strings.FieldsSeq(rest) {
				return word
			}
		}
	}
	return ""
}

func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64) // what is missing is zero
	return n
}

func write(dir, file, value string) error { return os.WriteFile(dir+"/"+file, []byte(value), 0) }
