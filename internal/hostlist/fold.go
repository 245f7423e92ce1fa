package hostlist

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Fold writes names as a list that expands to them in the same order.
// As in Slurm, only a number that ends a name goes into brackets.
func Fold(names []string) string {
	if len(names) == 1 {
		return names[0]
	}
	var out []byte
	for len(names) > 0 {
		if len(out) > 0 {
			out = append(out, ',')
		}
		stem, digits := cutNumber(names[0])
		alike := 1
		for digits != "" && alike < len(names) {
			if other, number := cutNumber(names[alike]); other != stem || number == "" {
				break
			}
			alike++
		}
		if alike == 1 {
			out = append(out, names[0]...)
		} else {
			out = appendBracket(append(out, stem...), names[:alike], len(stem))
		}
		names = names[alike:]
	}
	return string(out)
}

// FoldSorted is Fold of the distinct names in natural order. It leaves names as they are.
func FoldSorted(names []string) string {
	sorted := slices.Clone(names)
	slices.SortFunc(sorted, Compare)
	return Fold(slices.Compact(sorted))
}

// appendBracket writes the numbers that start at offset in each name.
func appendBracket(out []byte, names []string, offset int) []byte {
	separator := byte('[')
	var scratch [maxDigits + 1]byte
	for len(names) > 0 {
		low := names[0][offset:]
		first, _ := strconv.ParseUint(low, 10, 64) // cutNumber vouches for the digits
		run := 1
		for run < len(names) && names[run][offset:] == string(appendPadded(scratch[:0], first+uint64(run), len(low))) {
			run++
		}
		out = append(append(out, separator), low...)
		if run > 1 {
			out = append(append(out, '-'), names[run-1][offset:]...)
		}
		names, separator = names[run:], ','
	}
	return append(out, ']')
}

// cutNumber splits off the digits that end a name.
func cutNumber(name string) (stem, digits string) {
	start := len(name)
	for start > 0 && isDigit(name[start-1]) {
		start--
	}
	if len(name)-start > maxDigits {
		return name, ""
	}
	return name[:start], name[start:]
}

// Compare orders names as people count: n2 comes before n10, and r2n9 before r10n1.
// Numbers of different widths are kept apart (n9, n01, n02), so that each width folds into its own range.
func Compare(a, b string) int {
	for a != "" && b != "" {
		wideA, wideB := leadingDigits(a), leadingDigits(b)
		width := 1
		if wideA > 0 && wideB > 0 {
			if wideA != wideB {
				return cmp.Compare(wideA, wideB)
			}
			width = wideA
		}
		if order := strings.Compare(a[:width], b[:width]); order != 0 {
			return order
		}
		a, b = a[width:], b[width:]
	}
	return cmp.Compare(len(a), len(b))
}

func leadingDigits(text string) int {
	count := 0
	for count < len(text) && isDigit(text[count]) {
		count++
	}
	return count
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
