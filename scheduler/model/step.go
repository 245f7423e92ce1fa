package model

import (
	"strconv"

	"sluice/internal/indexset"
	"sluice/internal/limit"
)

// StepID numbers an attempt's steps from 0. The steps that have names are below 0.
type StepID int32

// The named steps.
const (
	StepBatch StepID = -1 - iota
	StepExtern
	StepInteractive
	StepPending
)

func (id StepID) String() string {
	if id < 0 {
		return [...]string{"batch", "extern", "interactive", "TBD"}[-1-id]
	}
	return strconv.Itoa(int(id))
}

// Step is a set of tasks launched inside an allocation.
type Step struct {
	Job     JobKey `json:"job"`
	Attempt int32  `json:"attempt,omitempty"`
	ID      StepID `json:"id"`
	Name    string `json:"name,omitempty"`

	State     State       `json:"state"`
	Start     Time        `json:"start"`
	TimeLimit limit.Limit `json:"time_limit,omitzero"` // seconds

	Shares []Share `json:"shares"`
	// Busy is the positions in Shares whose tasks have not all ended.
	Busy    indexset.Set `json:"busy,omitzero"`
	Outcome *Outcome     `json:"outcome,omitempty"`
}
