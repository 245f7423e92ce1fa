// Package indexset is an immutable set of small numbers, kept as ranges: array tasks, CPUs, devices.
package indexset

import (
	"cmp"
	"iter"
	"math/big"
	"slices"
)

// Set never changes; its methods return new sets. The zero value is empty.
type Set struct {
	spans []Span // ascending, with a gap between neighbours
}

// Span is the numbers from First to Last, both included.
type Span struct{ First, Last uint32 }

// Range returns first to last, both included.
func Range(first, last uint32) Set { return Set{[]Span{{first, last}}} }

// Below returns 0 to n-1.
func Below(n int) Set {
	if n <= 0 {
		return Set{}
	}
	return Range(0, uint32(n-1))
}

// Of returns the given numbers.
func Of(numbers ...uint32) Set {
	spans := make([]Span, len(numbers))
	for i, n := range numbers {
		spans[i] = Span{n, n}
	}
	return FromSpans(spans)
}

// OfBits returns the positions of a mask's ones.
func OfBits(mask *big.Int) Set {
	var positions []uint32
	for bit := range mask.BitLen() {
		if mask.Bit(bit) == 1 {
			positions = append(positions, uint32(bit))
		}
	}
	return Of(positions...)
}

// FromSpans takes over spans, which may overlap and come in any order.
func FromSpans(spans []Span) Set {
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.First, b.First) })
	merged := spans[:0]
	for _, span := range spans {
		if last := len(merged) - 1; last >= 0 && uint64(span.First) <= uint64(merged[last].Last)+1 {
			merged[last].Last = max(merged[last].Last, span.Last)
		} else {
			merged = append(merged, span)
		}
	}
	if len(merged) == 0 {
		return Set{}
	}
	return Set{merged}
}

// IsEmpty reports that the set has no members.
func (s Set) IsEmpty() bool { return len(s.spans) == 0 }

// IsZero is IsEmpty, by the name that encoders use for omitzero.
func (s Set) IsZero() bool { return s.IsEmpty() }

// Equal reports that both sets have the same members.
func (s Set) Equal(other Set) bool { return slices.Equal(s.spans, other.spans) }

// Spans returns the set's ranges in order. The caller must not change them.
func (s Set) Spans() []Span { return s.spans }

// Len counts the members.
func (s Set) Len() int64 {
	var n int64
	for _, span := range s.spans {
		n += int64(span.Last-span.First) + 1
	}
	return n
}

// Min is the lowest member of a set that is not empty.
func (s Set) Min() uint32 { return s.spans[0].First }

// Max is the highest member of a set that is not empty.
func (s Set) Max() uint32 { return s.spans[len(s.spans)-1].Last }

// Has reports that n is a member.
func (s Set) Has(n uint32) bool {
	at, _ := slices.BinarySearchFunc(s.spans, n, func(span Span, n uint32) int { return cmp.Compare(span.Last, n) })
	return at < len(s.spans) && s.spans[at].First <= n
}

// All yields the members in order.
func (s Set) All() iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for _, span := range s.spans {
			for n := uint64(span.First); n <= uint64(span.Last); n++ {
				if !yield(uint32(n)) {
					return
				}
			}
		}
	}
}

// Without returns the set less one number. Taking the lowest of a stepped array copies nothing.
func (s Set) Without(n uint32) Set {
	if len(s.spans) > 1 && s.spans[0] == (Span{n, n}) {
		return Set{s.spans[1:]}
	}
	return s.Minus(Range(n, n))
}

// Union returns the members of either set.
func (s Set) Union(other Set) Set { return FromSpans(slices.Concat(s.spans, other.spans)) }

// Intersect returns the members of both sets.
func (s Set) Intersect(other Set) Set { return s.Minus(s.Minus(other)) }

// Minus returns the members that other lacks.
func (s Set) Minus(other Set) Set {
	var kept []Span
	holes := other.spans
	for _, span := range s.spans {
		for len(holes) > 0 && holes[0].Last < span.First {
			holes = holes[1:]
		}
		from := uint64(span.First)
		for _, hole := range holes {
			if hole.First > span.Last {
				break
			}
			if uint64(hole.First) > from {
				kept = append(kept, Span{uint32(from), hole.First - 1})
			}
			from = uint64(hole.Last) + 1
		}
		if from <= uint64(span.Last) {
			kept = append(kept, Span{uint32(from), span.Last})
		}
	}
	return Set{kept}
}
