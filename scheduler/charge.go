package scheduler

import (
	"cmp"

	"sluice/scheduler/model"
	"sluice/scheduler/queue"
)

// accounting is the part of a snapshot that says who may use how much.
type accounting struct{}

func (c *Core) loadAccounting() error { return nil }

func (c *Core) cloneAccounting() accounting { return c.accounting }

// charge fills in the account and the QOS of a request.
func (s *Snapshot) charge(spec *model.Spec) error {
	spec.QOS = cmp.Or(spec.QOS, "normal")
	return nil
}

// admit checks the limits on submitting, for the parts of one submission.
func (c *Core) admit([]*model.Job) error { return nil }

// A block is why the jobs of a class cannot start in a partition, whatever is free.
type block struct {
	Wait
	// until is what to park the class for, and wholeLane that no job of its lane could start either.
	until     queue.Cause
	wholeLane bool
}

// limited returns the limit that keeps a request from starting with these resources, or nil.
func (s *Snapshot) limited(*model.Spec, *Partition, Resources) *block { return nil }

// moveUsage counts a job's change against the limits, and wakes what waited for room. Either job may be nil.
func (c *Core) moveUsage(_, _ *model.Job) {}

// billing is what a run is charged for each second.
func (s *Snapshot) billing(_ *Partition, resources Resources) int64 { return resources.CPUs }

// mayManage reports that an actor may change or end a job.
func (s *Snapshot) mayManage(actor model.Actor, spec *model.Spec) bool {
	return actor.Role >= model.RoleOperator || actor.UID == spec.User.UID
}
