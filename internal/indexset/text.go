package indexset

import (
	"fmt"
	"strconv"
	"strings"
)

// MaxStepped is the most members that the stepped ranges of one text may have, since each takes memory.
const MaxStepped = 4_000_001

// Parse reads numbers and ranges joined by commas, as in 0-5,9,20-40:2. Empty text is the empty set.
func Parse(text string) (Set, error) {
	if text == "" {
		return Set{}, nil
	}
	var spans []Span
	for part := range strings.SplitSeq(text, ",") {
		span, step, ok := parsePart(strings.TrimSpace(part))
		switch {
		case !ok:
			return Set{}, fmt.Errorf("%.40q is not a number or a rising range such as 1-9 or 1-9:2", part)
		case step == 1:
			spans = append(spans, span)
		case uint64(len(spans))+uint64(span.Last-span.First)/step >= MaxStepped:
			return Set{}, fmt.Errorf("%q has more than %d members", part, MaxStepped)
		default:
			for n := uint64(span.First); n <= uint64(span.Last); n += step {
				spans = append(spans, Span{uint32(n), uint32(n)})
			}
		}
	}
	return FromSpans(spans), nil
}

func parsePart(part string) (span Span, step uint64, ok bool) {
	bounds, stepText, stepped := strings.Cut(part, ":")
	firstText, lastText, ranged := strings.Cut(bounds, "-")
	if !ranged {
		lastText = firstText
	}
	if !stepped {
		stepText = "1"
	}
	first, firstErr := strconv.ParseUint(firstText, 10, 32)
	last, lastErr := strconv.ParseUint(lastText, 10, 32)
	step, stepErr := strconv.ParseUint(stepText, 10, 32)
	ok = firstErr == nil && lastErr == nil && stepErr == nil && first <= last && step > 0 && (ranged || !stepped)
	return Span{uint32(first), uint32(last)}, step, ok
}

// Stride is the distance between neighbours where it is the same throughout, and otherwise 1.
func (s Set) Stride() uint32 {
	if len(s.spans) < 2 {
		return 1
	}
	stride := s.spans[1].First - s.spans[0].First
	for i, span := range s.spans {
		if span.First != span.Last || i > 0 && span.First-s.spans[i-1].First != stride {
			return 1
		}
	}
	return stride
}

// String lists every range, as in 0-5,9.
func (s Set) String() string {
	var text []byte
	for i, span := range s.spans {
		if i > 0 {
			text = append(text, ',')
		}
		text = strconv.AppendUint(text, uint64(span.First), 10)
		if span.Last != span.First {
			text = strconv.AppendUint(append(text, '-'), uint64(span.Last), 10)
		}
	}
	return string(text)
}

// Stepped is like String, but writes a long, evenly spaced set as in 1-99:2, as Slurm does for arrays.
func (s Set) Stepped() string {
	if stride := s.Stride(); stride > 1 && len(s.spans) > 5 {
		return fmt.Sprintf("%d-%d:%d", s.Min(), s.Max(), stride)
	}
	return s.String()
}

// MarshalText writes what Parse reads.
func (s Set) MarshalText() ([]byte, error) { return []byte(s.Stepped()), nil }

// UnmarshalText is Parse.
func (s *Set) UnmarshalText(text []byte) (err error) {
	*s, err = Parse(string(text))
	return err
}
