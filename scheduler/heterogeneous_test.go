package scheduler

import (
	"testing"

	"sluice/scheduler/model"
)

func TestARequeuedLeaderStartsOnceItsCancelledPartIsForgotten(t *testing.T) {
	r := newRig(t, smallCluster)
	leader := r.submit(cpus(1), cpus(1))
	r.do(r.Requeue(root, whole(leader), model.NotHeld))
	r.exit(leader, 0)
	r.do(r.Cancel(root, whole(leader+1)))
	r.exit(leader+1, 0)
	r.wait(r.Config.Scheduling.RequeueDelay)
	r.wait(r.Config.MinJobAge)
	if job := r.Job(leader); job.State != model.Running {
		t.Errorf("the leader is %s: %+v", job.State, r.Wait(job))
	}
}
