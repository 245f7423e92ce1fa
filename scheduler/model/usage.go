package model

// SecondsPerDay is the length of the days, from midnight in UTC, that usage is summed by.
const SecondsPerDay = 24 * 3600

// Day is the midnight at or before a time.
func (t Time) Day() Time { return t - t%SecondsPerDay }

// UsageLabel is whose use of what resource a sum is.
type UsageLabel struct {
	Account   string `json:"account"`
	User      string `json:"user"`
	WCKey     string `json:"wckey,omitempty"`
	Partition string `json:"partition"`
	TRES      string `json:"tres"`
}

// DayUsage is what a finished attempt adds to the sum of one day. The day of its end is kept too,
// so that a report can take the attempts that ended today from elsewhere and count none twice.
type DayUsage struct {
	UsageLabel
	Day, EndDay Time
	Seconds     int64
}
