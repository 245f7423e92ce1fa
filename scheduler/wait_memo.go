package scheduler

import "sluice/scheduler/model"

// Waits gives the waits of many jobs of one snapshot. Finding what blocks a request takes a placement,
// so it remembers the answer for the jobs that ask the same. It is for one goroutine.
type Waits struct {
	snapshot *Snapshot
	blocks   map[obstacleKey]*block
	// Neighbours often share their very spec, which spares hashing it.
	lastSpec      *model.Spec
	lastPartition *Partition
	lastBlock     *block
}

type obstacleKey struct {
	spec      model.Spec
	partition *Partition
}

const rememberedObstacles = 4096

// Waits returns a reader of this snapshot's waits.
func (s *Snapshot) Waits() *Waits { return &Waits{snapshot: s} }

// Of is Snapshot.Wait.
func (w *Waits) Of(job *model.Job) Wait { return w.snapshot.wait(job, w.obstacle) }

func (w *Waits) obstacle(spec *model.Spec, partition *Partition) *block {
	if spec == w.lastSpec && partition == w.lastPartition {
		return w.lastBlock
	}
	key := obstacleKey{withoutDescription(*spec), partition}
	key.spec.Launch = model.Launch{}
	blocked, known := w.blocks[key]
	if !known {
		if w.blocks == nil || len(w.blocks) == rememberedObstacles {
			w.blocks = map[obstacleKey]*block{}
		}
		blocked = w.snapshot.obstacle(spec, partition)
		w.blocks[key] = blocked
	}
	w.lastSpec, w.lastPartition, w.lastBlock = spec, partition, blocked
	return blocked
}
