// Package limit holds a number that may also be unset or unlimited, so that no sentinel stands for either.
package limit

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Limit is unset (the zero value), unlimited, or a number from 0 to Max.
type Limit struct{ code int64 }

// Max is the largest number that a Limit holds.
const Max = math.MaxInt64 - 2

// Unlimited is above every number.
var Unlimited = Limit{math.MaxInt64}

// Of returns the limit n, clamped to 0..Max.
func Of(n int64) Limit { return Limit{min(max(n, 0), Max) + 1} }

// IsZero reports that the limit is unset. Encoders use the name for omitzero.
func (l Limit) IsZero() bool { return l.code == 0 }

// IsUnlimited reports that the limit was explicitly lifted.
func (l Limit) IsUnlimited() bool { return l == Unlimited }

// Number returns the limit's number, if it is neither unset nor unlimited.
func (l Limit) Number() (int64, bool) {
	if l.IsZero() || l.IsUnlimited() {
		return 0, false
	}
	return l.code - 1, true
}

// NumberOr returns the limit's number, or otherwise.
func (l Limit) NumberOr(otherwise int64) int64 {
	if n, ok := l.Number(); ok {
		return n
	}
	return otherwise
}

// Or returns l if it is set, and fallback if not.
func (l Limit) Or(fallback Limit) Limit {
	if l.IsZero() {
		return fallback
	}
	return l
}

// Allows reports that n is within the limit. An unset limit allows everything.
func (l Limit) Allows(n int64) bool { return n <= l.NumberOr(math.MaxInt64) }

// Exceeds reports that l, taken as a request, asks for more than ceiling allows.
func (l Limit) Exceeds(ceiling Limit) bool { return !ceiling.IsZero() && l.code > ceiling.code }

// Times converts to a smaller unit, such as minutes to seconds.
func (l Limit) Times(factor int64) Limit {
	n, ok := l.Number()
	if !ok {
		return l
	}
	return Of(min(n, Max/factor) * factor)
}

// Per converts to a larger unit, rounding up.
func (l Limit) Per(divisor int64) Limit {
	n, ok := l.Number()
	if !ok {
		return l
	}
	return Of(n/divisor + min(n%divisor, 1))
}

func (l Limit) String() string {
	switch {
	case l.IsZero():
		return "unset"
	case l.IsUnlimited():
		return "unlimited"
	}
	return strconv.FormatInt(l.code-1, 10)
}

// MarshalJSON writes null, "unlimited" or the number.
func (l Limit) MarshalJSON() ([]byte, error) {
	switch {
	case l.IsZero():
		return []byte("null"), nil
	case l.IsUnlimited():
		return []byte(`"unlimited"`), nil
	}
	return strconv.AppendInt(nil, l.code-1, 10), nil
}

// UnmarshalJSON reads what MarshalJSON writes.
func (l *Limit) UnmarshalJSON(text []byte) error {
	switch string(text) {
	case "null":
		*l = Limit{}
	case `"unlimited"`:
		*l = Unlimited
	default:
		n, err := strconv.ParseInt(strings.TrimSuffix(string(text), ".0"), 10, 64) // as Python writes 1.5*60
		if err != nil || n < 0 || n > Max {
			return fmt.Errorf(`%.40s is neither a whole number from 0 up, without quotes, nor "unlimited"`, text)
		}
		*l = Of(n)
	}
	return nil
}
