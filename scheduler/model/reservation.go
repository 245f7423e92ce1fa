package model

// Reservation sets nodes, cores or licences aside for some users, once or again and again.
type Reservation struct {
	Name    string `json:"name"`
	Comment string `json:"comment,omitempty"`

	// Start is that of the first occurrence. Later ones keep its time of day, but for hourly ones.
	Start   Time   `json:"start"`
	Seconds int64  `json:"seconds"`
	Repeat  Repeat `json:"repeat,omitempty"`
	// Lead is how many seconds a Floating one stays ahead of the present.
	Lead int64 `json:"lead,omitempty"`
	// PurgeAfter is the seconds with no job that end one with PurgeWhenIdle.
	PurgeAfter int64 `json:"purge_after,omitempty"`

	Nodes []string `json:"nodes,omitempty"` // in the order of the configuration
	// Cores has a count for each of Nodes, where only that many of its cores are reserved.
	Cores     []int64 `json:"cores,omitempty"`
	Licenses  string  `json:"licenses,omitempty"`
	Partition string  `json:"partition,omitempty"`
	Features  string  `json:"features,omitempty"`

	// Each list names either those who may use it or, each with a leading "-", the only ones who may not.
	Users    []string `json:"users,omitempty"`
	Groups   []string `json:"groups,omitempty"`
	Accounts []string `json:"accounts,omitempty"`

	Flags []ReservationFlag `json:"flags,omitempty"`
}

// Repeat is how often a reservation comes back. Empty is never.
type Repeat string

// The ways to repeat.
const (
	Hourly   Repeat = "HOURLY"
	Daily    Repeat = "DAILY"
	Weekdays Repeat = "WEEKDAY"
	Weekends Repeat = "WEEKEND"
	Weekly   Repeat = "WEEKLY"
)

// ReservationFlag is one of Slurm's flags that is not a Repeat.
type ReservationFlag string

// The flags.
const (
	Maintenance    ReservationFlag = "MAINT"
	IgnoreJobs     ReservationFlag = "IGNORE_JOBS"
	Overlap        ReservationFlag = "OVERLAP"
	Flexible       ReservationFlag = "FLEX"
	AnyNodes       ReservationFlag = "ANY_NODES" // also spelt LICENSE_ONLY
	StaticNodes    ReservationFlag = "STATIC"    // its nodes are never swapped
	NoHoldAfter    ReservationFlag = "NO_HOLD_JOBS_AFTER_END"
	NamedNodes     ReservationFlag = "SPEC_NODES"
	AllNodes       ReservationFlag = "ALL_NODES"
	UserDeletion   ReservationFlag = "USER_DELETE"
	Magnetic       ReservationFlag = "MAGNETIC"
	Replace        ReservationFlag = "REPLACE"
	ReplaceDown    ReservationFlag = "REPLACE_DOWN"
	Floating       ReservationFlag = "TIME_FLOAT"
	PurgeWhenIdle  ReservationFlag = "PURGE_COMP"
	PartitionNodes ReservationFlag = "PART_NODES"
)
