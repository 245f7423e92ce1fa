// Package units reads and writes durations, sizes, dates and signals as Slurm's users spell them.
package units

import (
	"fmt"
	"strconv"
	"strings"

	"sluice/internal/limit"
)

const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour
)

// MaxDuration is the longest duration in seconds that is not unlimited: a hundred years.
const MaxDuration = 36500 * day

// ParseDuration returns the seconds in M, M:S, H:M:S, D-H, D-H:M or D-H:M:S.
// UNLIMITED, INFINITE and -1 are unlimited.
func ParseDuration(text string) (limit.Limit, error) {
	text = strings.TrimSpace(text)
	if IsUnlimited(text) {
		return limit.Unlimited, nil
	}
	days, clock, hasDays := strings.Cut(text, "-")
	if !hasDays {
		days, clock = "0", text
	}
	weights := []int64{hour, minute, 1}
	if !hasDays && strings.Count(clock, ":") < 2 {
		weights = weights[1:]
	}
	count, err := strconv.ParseUint(days, 10, 32)
	seconds := int64(count) * day
	for field := range strings.SplitSeq(clock, ":") {
		count, fieldErr := strconv.ParseUint(field, 10, 32)
		if err != nil || fieldErr != nil || len(weights) == 0 {
			return limit.Limit{}, fmt.Errorf("%.40q is not a duration such as 30 (minutes), 1:30:00 or 2-12", text)
		}
		seconds, weights = seconds+int64(count)*weights[0], weights[1:]
	}
	if seconds > MaxDuration {
		return limit.Limit{}, fmt.Errorf("duration %.40q is over the limit of %d days", text, MaxDuration/day)
	}
	return limit.Of(seconds), nil
}

// ParseTimeLimit is ParseDuration, in seconds rounded up to whole minutes as Slurm keeps time limits.
func ParseTimeLimit(text string) (limit.Limit, error) {
	seconds, err := ParseDuration(text)
	return seconds.Per(minute).Times(minute), err
}

// IsUnlimited reports that text is one of the words for no limit.
func IsUnlimited(text string) bool {
	return text == "-1" || strings.EqualFold(text, "unlimited") || strings.EqualFold(text, "infinite")
}

// FormatDuration writes [D-]HH:MM:SS, as sacct and scontrol do.
func FormatDuration(seconds int64) string {
	seconds = max(seconds, 0)
	out := make([]byte, 0, 16)
	if seconds >= day {
		out = append(strconv.AppendInt(out, seconds/day, 10), '-')
	}
	for _, field := range [...]int64{seconds % day / hour, seconds % hour / minute, seconds % minute} {
		out = append(out, byte('0'+field/10), byte('0'+field%10), ':')
	}
	return string(out[:len(out)-1])
}

// FormatShortDuration writes M:SS, H:MM:SS or D-HH:MM:SS, as squeue and sinfo do.
func FormatShortDuration(seconds int64) string {
	text := FormatDuration(seconds)
	return strings.TrimPrefix(strings.TrimPrefix(text, "00:"), "0")
}
