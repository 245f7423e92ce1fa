package units

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// TimeLayout is how Slurm's commands print a moment.
const TimeLayout = "2006-01-02T15:04:05"

// ParseTime reads a moment in now's time zone: now[+-COUNT[UNIT]], a day, a time of day, or both.
// A time with no day, or a day with no year, is the next one to come.
func ParseTime(text string, now time.Time) (time.Time, error) { return parseTime(text, now, 1) }

// ParsePastTime is ParseTime for searches of history: a missing day is today, and a missing year this year.
func ParsePastTime(text string, now time.Time) (time.Time, error) { return parseTime(text, now, 0) }

// parseTime adds roll days or years to a moment that is incomplete and already past.
func parseTime(typed string, now time.Time, roll int) (time.Time, error) {
	text := strings.ToUpper(strings.TrimSpace(typed))
	if offset, relative := strings.CutPrefix(text, "NOW"); relative {
		if seconds, ok := parseOffset(strings.ReplaceAll(offset, " ", "")); ok {
			return time.Unix(now.Unix()+seconds, 0).In(now.Location()), nil
		}
	} else if moment, err := time.Parse(time.RFC3339, text); err == nil {
		return moment, nil
	} else if clock, ok := parseClock(text); ok {
		return notBefore(now, combine(now, clock, now.Location()), 0, roll), nil
	} else if date, clock, ok := parseDayAndClock(text, now); ok {
		if date.Year() != 0 {
			return combine(date, clock, now.Location()), nil
		}
		return notBefore(now, combine(date.AddDate(now.Year(), 0, 0), clock, now.Location()), roll, 0), nil
	}
	return time.Time{}, fmt.Errorf("%.40q is not a time such as 16:00, tomorrow, now+2hours or 2030-01-20T12:34", typed)
}

func notBefore(now, moment time.Time, years, days int) time.Time {
	if moment.Unix() < now.Unix() {
		return moment.AddDate(years, 0, days)
	}
	return moment
}

func combine(date, clock time.Time, zone *time.Location) time.Time {
	return time.Date(date.Year(), date.Month(), date.Day(), clock.Hour(), clock.Minute(), clock.Second(), 0, zone)
}

// parseOffset reads what follows "now".
func parseOffset(text string) (int64, bool) {
	if text == "" {
		return 0, true
	}
	word := strings.TrimLeft(text[1:], "0123456789")
	count, err := strconv.ParseInt(strings.TrimSuffix(text, word), 10, 32)
	if err != nil || text[0] != '+' && text[0] != '-' {
		return 0, false
	}
	for _, unit := range [...]struct {
		name    string
		seconds int64
	}{{"SECONDS", 1}, {"MINUTES", minute}, {"HOURS", hour}, {"DAYS", day}, {"WEEKS", 7 * day}} {
		if strings.HasPrefix(unit.name, word) {
			return count * unit.seconds, max(count, -count)*unit.seconds <= MaxDuration
		}
	}
	return 0, false
}

// parseDayAndClock tries each place where a day could end and a time of day begin, or the reverse.
func parseDayAndClock(text string, now time.Time) (date, clock time.Time, ok bool) {
	if date, ok = parseDay(text, now); ok {
		return date, clock, true
	}
	const longestPart = len("12:00:00 AM")
	for i := range min(len(text), longestPart+1) {
		if strings.IndexByte("T- ", text[i]) < 0 {
			continue
		}
		for _, parts := range [...][2]string{{text[:i], text[i+1:]}, {text[i+1:], text[:i]}} {
			date, isDay := parseDay(parts[0], now)
			if clock, isClock := parseClock(parts[1]); isDay && isClock {
				return date, clock, true
			}
		}
	}
	return date, clock, false
}

// parseDay gives year 0 where the text has none.
func parseDay(text string, now time.Time) (time.Time, bool) {
	switch text {
	case "TODAY":
		return now, true
	case "TOMORROW":
		return now.AddDate(0, 0, 1), true
	}
	return parseAny(text, "2006-1-2", "1/2/06", "1/2/2006", "1/2", "1.2.06", "1.2", "010206", "0102")
}

func parseClock(text string) (time.Time, bool) {
	for _, named := range [...][2]string{
		{"MIDNIGHT", "0:00"}, {"ELEVENSES", "11:00"}, {"NOON", "12:00"}, {"FIKA", "15:00"}, {"TEATIME", "16:00"},
	} {
		if text == named[0] {
			text = named[1]
		}
	}
	return parseAny(text, "15:04:05", "15:04", "3:04:05PM", "3:04:05 PM", "3:04PM", "3:04 PM", "3PM", "3 PM")
}

func parseAny(text string, layouts ...string) (time.Time, bool) {
	for _, layout := range layouts {
		if parsed, err := time.Parse(layout, text); err == nil {
			return parsed, true
		}
	}
	return time.Time{}, false
}
