package scheduler

import (
	"slices"

	"sluice/scheduler/model"
	"sluice/scheduler/queue"
)

// outlook is the part of a snapshot that the last pass left: who is next, and when jobs should start.
type outlook struct {
	// next is the job that heads each line and does not fit.
	next []lineHead
}

type lineHead struct {
	line queue.LineKey
	job  model.JobID
}

// heads reports that a job is next in a partition.
func (s *Snapshot) heads(job *model.Job, partition *Partition) bool {
	line := queue.LineKey{Partition: partition.Name, Reservation: job.Spec.Reservation}
	return slices.Contains(s.next, lineHead{line, job.ID})
}

// ExpectedStart is when a pending job should start, or zero where that is not known.
func (s *Snapshot) ExpectedStart(job *model.Job) model.Time {
	if job.Hold == model.NotHeld && job.Begin > s.Now {
		return job.Begin
	}
	return 0
}

// passState is what one pass leaves for the next.
type passState struct {
	// misfits is the classes that did not fit, and so will not until room changes.
	misfits map[*queue.Class]bool
}

// roomChanged is called when nodes, partitions or policy change what could start.
func (c *Core) roomChanged() { c.pass.misfits = nil }

// runMoved is called when a job that holds nodes, before or after, changes in any way.
func (c *Core) runMoved(before, after *model.Job) {
	if !busy(before).Minus(busy(after)).IsEmpty() {
		c.roomChanged()
	}
}

// queueChanged is called when a job takes a place in the queue.
func (c *Core) queueChanged(*model.Job) {}

func (c *Core) nextPass() model.Time { return never }

// triesPerPass bounds a batch, so that its first starts are committed while the rest are being found.
const triesPerPass = 1024

// Schedule starts jobs in priority order, in each line until one does not fit. It reports that it stopped
// early, and should be called again without waiting for a command.
func (c *Core) Schedule() (more bool) {
	c.followMoves()
	var stopped []lineHead
	for range triesPerPass {
		entry, found := c.bestEntry(stopped)
		if !found {
			c.next = stopped
			return false
		}
		if !c.tryHead(entry) {
			stopped = append(stopped, lineHead{entry.Class.Lane.LineKey, entry.Job})
		}
		c.followMoves()
	}
	return true
}

func (c *Core) bestEntry(stopped []lineHead) (best queue.Entry, found bool) {
	for _, line := range c.queue.Lines() {
		head, waiting := line.Head()
		if waiting && (!found || head.Before(best)) && !slices.ContainsFunc(stopped, func(s lineHead) bool { return s.line == line.LineKey }) {
			best, found = head, true
		}
	}
	return best, found
}

// tryHead starts or parks the head of a line, and reports that the line can go on.
func (c *Core) tryHead(entry queue.Entry) bool {
	class := entry.Class
	if c.parkIfBlocked(class) {
		return true
	}
	if c.pass.misfits[class] {
		return false
	}
	job, partition := c.Job(entry.Job), c.Partition(class.Lane.Partition)
	if shares := c.pick(job.Spec, partition, class.Demand, c.scopeFor(job, partition), c.ledger.Free); shares != nil {
		if c.parkFor(class, c.limitedAsPlaced(job.Spec, partition, shares)) || c.start(job, launch{partition: partition, shape: class.Demand.Shape(), shares: shares}) {
			return true
		}
	} else if c.parkFor(class, c.lacksNodes(class.Spec, partition, class.Demand, c.ledger.InService())) {
		return true
	}
	if c.pass.misfits == nil {
		c.pass.misfits = map[*queue.Class]bool{}
	}
	c.pass.misfits[class] = true
	return false
}

// foresee says where and when a job that is not queued would start.
func (c *Core) foresee(job *model.Job) (partition string, start model.Time, shares []model.Share) {
	for candidate := range c.partitionsOf(job.Spec) {
		if shares := c.pickFor(job, candidate).shares; shares != nil {
			return candidate.Name, max(c.Now, job.Begin), shares
		}
	}
	return job.Spec.Partitions, 0, nil
}

// PlannedNodes is where a pending job is planned to run. Without backfill there is no plan.
func (s *Snapshot) PlannedNodes(*model.Job) []string { return nil }
