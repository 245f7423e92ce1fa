package scheduler

import "sluice/scheduler/model"

// Waits gives the waits of many jobs of one snapshot. Finding what blocks a request takes a placement,
// so it remembers a few answers for the jobs that ask the same. It is for one goroutine.
type Waits struct {
	snapshot *Snapshot
	recent   [256]knownObstacle
}

type knownObstacle struct {
	spec      *model.Spec
	partition *Partition
	blocked   *block
}

// Waits returns a reader of this snapshot's waits.
func (s *Snapshot) Waits() *Waits { return &Waits{snapshot: s} }

// Of is Snapshot.Wait.
func (w *Waits) Of(job *model.Job) Wait { return w.snapshot.wait(job, w.obstacle) }

// obstacle picks a slot by a few numbers, since hashing a whole request costs more than most answers.
func (w *Waits) obstacle(spec *model.Spec, partition *Partition) *block {
	shape := &spec.Shape
	mix := uint64(spec.User.UID) + 31*uint64(spec.TimeLimit.NumberOr(0)/60) + 97*uint64(shape.Tasks+7*shape.CPUsPerTask+13*shape.MinNodes)
	slot := &w.recent[(mix+uint64(len(partition.Name)))%uint64(len(w.recent))]
	if slot.partition != partition || !sameObstacles(slot.spec, spec) {
		*slot = knownObstacle{spec, partition, w.snapshot.obstacle(spec, partition)}
	}
	return slot.blocked
}

func sameObstacles(a, b *model.Spec) bool {
	return a == b || a.TimeLimit == b.TimeLimit && a.Shape == b.Shape && a.User == b.User && a.Account == b.Account && a.QOS == b.QOS &&
		a.TimeMin == b.TimeMin && a.Deadline == b.Deadline && a.Licenses == b.Licenses && a.Reservation == b.Reservation
}
