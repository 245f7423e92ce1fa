package db

import (
	"iter"
	"maps"
	"math/bits"
	"slices"
)

// numberSet holds ids or keys, which come in long runs far apart, in a few bits each.
type numberSet map[int64]uint64

func (s numberSet) add(n int64)      { s[n/64] |= 1 << (n % 64) }
func (s numberSet) has(n int64) bool { return s[n/64]&(1<<(n%64)) != 0 }

// pages yields the members in order, size at a time.
func (s numberSet) pages(size int) iter.Seq[[]int64] {
	return func(yield func([]int64) bool) {
		var page []int64
		for _, word := range slices.Sorted(maps.Keys(s)) {
			for rest := s[word]; rest != 0; rest &= rest - 1 {
				if page = append(page, word*64+int64(bits.TrailingZeros64(rest))); len(page) == size {
					if !yield(page) {
						return
					}
					page = nil
				}
			}
		}
		if len(page) > 0 {
			yield(page)
		}
	}
}
