package model

import "sluice/internal/limit"

// Kind is how a job is used.
type Kind uint8

// A batch job runs its script; an allocation only holds resources for steps, as for salloc and srun.
const (
	KindBatch Kind = iota
	KindAllocation
)

// Spec is a job's request with every default filled in. It is comparable, so that identical
// submissions can share one; that is why its lists are joined text.
type Spec struct {
	Kind Kind   `json:"kind,omitempty"`
	User User   `json:"user"`
	Name string `json:"name,omitempty"`

	Partitions  string `json:"partitions,omitempty"` // joined by commas
	Account     string `json:"account,omitempty"`
	QOS         string `json:"qos,omitempty"`
	Reservation string `json:"reservation,omitempty"`
	Licenses    string `json:"licenses,omitempty"` // name:count,...
	WCKey       string `json:"wckey,omitempty"`

	Shape Shape `json:"shape,omitzero"`

	TimeLimit limit.Limit `json:"time_limit,omitzero"` // seconds; unset until a partition is chosen, where there are several
	TimeMin   limit.Limit `json:"time_min,omitzero"`   // seconds
	Deadline  Time        `json:"deadline,omitempty"`
	Nice      int32       `json:"nice,omitempty"`

	// Cron is the times at which a job of scrontab recurs.
	Cron string `json:"cron,omitempty"`

	Requeue          Choice `json:"requeue,omitempty"`
	KillOnInvalidDep Choice `json:"kill_on_invalid_dep,omitempty"`
	NoKill           bool   `json:"no_kill,omitempty"` // survive the loss of a node that does not run the script

	// Attended is an allocation that ends when the command that holds it is no longer heard from.
	Attended bool `json:"attended,omitempty"`

	Comment       string `json:"comment,omitempty"`
	AdminComment  string `json:"admin_comment,omitempty"`
	SystemComment string `json:"system_comment,omitempty"`
	Extra         string `json:"extra,omitempty"`

	Launch Launch `json:"launch,omitzero"`
}

// Choice is a yes or no that the configuration decides when the request does not.
type Choice uint8

// The choices.
const (
	Unchosen Choice = iota
	Yes
	No
)

// Or returns the choice made, or otherwise.
func (c Choice) Or(otherwise bool) bool { return c == Yes || c == Unchosen && otherwise }

// Launch is the part of a request that matters to a node and not to the scheduler.
type Launch struct {
	Script      BlobRef `json:"script,omitzero"`
	Environment BlobRef `json:"environment,omitzero"` // NAME=value, each ended by NUL
	Command     string  `json:"command,omitempty"`    // the script's path as submitted
	Arguments   string  `json:"arguments,omitempty"`  // each ended by NUL
	WorkDir     string  `json:"work_dir,omitempty"`
	SubmitDir   string  `json:"submit_dir,omitempty"`
	SubmitHost  string  `json:"submit_host,omitempty"`
	SubmitLine  string  `json:"submit_line,omitempty"`
	Container   string  `json:"container,omitempty"` // an OCI bundle

	Stdin  string `json:"stdin,omitempty"` // the three are patterns, as typed; empty is the default
	Stdout string `json:"stdout,omitempty"`
	Stderr string `json:"stderr,omitempty"`
	Append Choice `json:"append,omitempty"`

	Umask    limit.Limit `json:"umask,omitzero"`
	LoginEnv bool        `json:"login_env,omitempty"` // start from the user's login environment
	Warning  Warning     `json:"warning,omitzero"`

	MailUser string `json:"mail_user,omitempty"`
	MailType string `json:"mail_type,omitempty"` // BEGIN,END,...

	// Hints holds the options that only reach the job as variables, for srun to read, such as
	// SLURM_DISTRIBUTION: NAME=value, each ended by NUL.
	Hints string `json:"hints,omitempty"`
}

// Warning is a signal sent some time before the time limit.
type Warning struct {
	Signal    int32 `json:"signal,omitempty"`
	Seconds   int32 `json:"seconds,omitempty"`
	BatchOnly bool  `json:"batch_only,omitempty"`
}
