package table

import "sluice/internal/getopt"

// Options returns -p and -P, which choose the style.
func (s *Style) Options() []getopt.Option {
	parsable := func(trailing bool) func(string) error {
		return func(string) error { s.Parsable, s.Trailing = true, trailing; return nil }
	}
	return []getopt.Option{
		{Short: 'p', Long: "parsable", Help: "End each column with a delimiter instead of aligning it.", Set: parsable(true)},
		{Short: 'P', Long: "parsable2", Help: "Like --parsable, with no delimiter after the last column.", Set: parsable(false)},
	}
}
