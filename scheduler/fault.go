package scheduler

import "sluice/scheduler/model"

// NodeFaulted drains a node for a failure of its own, such as that of an epilog which outlasted its job.
func (c *Core) NodeFaulted(name, reason string) {
	if c.Host(name) != nil {
		c.takeOutOfService(name, model.CauseScript, reason)
	}
}
