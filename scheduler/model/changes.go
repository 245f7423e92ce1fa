package model

// Changes is what one batch of commands asks the database to store, in one transaction.
type Changes struct {
	Counters Counters
	Blobs    []Blob
	// Jobs are inserted or replaced among the live rows, and Removed leave them.
	Jobs    []*Job
	Removed []JobKey
	// History gains each attempt when it is finished, and again if it is amended; Steps gains each finished step.
	History []*Job
	Steps   []*Step
	Records []Record
	// Usage is what History adds to the daily sums.
	Usage []DayUsage
}

// Counters are the next keys and ids to give out.
type Counters struct {
	Job   JobKey
	JobID JobID
	Blob  BlobKey
}

// Record is any stored thing that is not a job: a node's status, an account, a reservation, a token.
type Record struct {
	Kind string
	Name string
	// Body is JSON. In Changes, nil deletes the record.
	Body []byte
}

// Stored is what a controller starts from.
type Stored struct {
	Counters Counters
	// Jobs yields the live rows, and then the last attempt of each other job that finished within MinJobAge.
	Jobs    func(yield func(*Job, error) bool)
	Records []Record
}
