package hostlist

import (
	"fmt"
	"strconv"
)

// FoldCounts writes a count for each host of a list, with repeats folded, as in 2(x3),1.
func FoldCounts(counts []int32) string {
	var text []byte
	for i := 0; i < len(counts); {
		repeats := 1
		for i+repeats < len(counts) && counts[i+repeats] == counts[i] {
			repeats++
		}
		if i > 0 {
			text = append(text, ',')
		}
		if text = strconv.AppendInt(text, int64(counts[i]), 10); repeats > 1 {
			text = fmt.Appendf(text, "(x%d)", repeats)
		}
		i += repeats
	}
	return string(text)
}
