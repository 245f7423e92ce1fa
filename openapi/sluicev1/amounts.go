package sluicev1

import "strconv"

// FormatAmounts writes amounts as in cpu=4,mem=1G, with megabytes for the memory.
func FormatAmounts(amounts Amounts, megabytes func(int64) string) string {
	var text []byte
	for i, amount := range amounts {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(append(text, amount.Name...), '=')
		if amount.Name == "mem" {
			text = append(text, megabytes(amount.Count)...)
		} else {
			text = strconv.AppendInt(text, amount.Count, 10)
		}
	}
	return string(text)
}

// AmountOf is the count of one resource, or zero.
func AmountOf(amounts Amounts, name string) int64 {
	for _, amount := range amounts {
		if amount.Name == name {
			return amount.Count
		}
	}
	return 0
}
