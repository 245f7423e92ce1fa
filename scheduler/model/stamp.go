package model

import "errors"

// Stamp is a point in a cluster's history. Each controller that takes over raises the epoch,
// and each stored batch raises the sequence.
type Stamp struct {
	Cluster  string
	Epoch    int64
	Sequence int64
}

// ErrFenced means that the database has moved on without this controller, which must drop its state.
var ErrFenced = errors.New("the database no longer belongs to this controller")
