package e2e

import (
	"net/http"
	"testing"

	"sluice/internal/clustertest"
)

func TestDynamicNodesJoinPartitionsRunJobsAndAreDeleted(t *testing.T) {
	t.Parallel()
	c := clustertest.Up(t, clustertest.Options{Config: clustertest.TwoNodes + "NodeSet=fast Feature=ib\nPartitionName=net Nodes=fast\n"})
	c.Sh("scontrol update PartitionName=net MaxTime=5; scontrol create NodeName='d[1-2]' CPUs=2 RealMemory=500 Features=ib")
	if status, reply := c.Call("POST", "/slurm/v0.0.44/new/node", `{"node_conf":"NodeName=d3 CPUs=1 State=FUTURE"}`); status != http.StatusOK {
		t.Fatalf("%d %s", status, reply)
	}
	c.ExpectRefusal("scontrol create NodeName=n1", "already")
	c.ExpectRefusal("scontrol create NodeName=d4 CPUs=many", "CPUs=many")
	job := c.Submit("-p net -w d2 --wrap 'sleep 300'")
	c.AwaitState(job, "RUNNING")

	c.Sh("scontrol reconfigure; scontrol update PartitionName=net MaxTime=5")
	c.Kill()
	c.Start()
	c.Expect("sinfo -h -o '%R %l %N' | sort", "batch infinite d[1-2],n[1-2]\nnet 5:00 d[1-2]")
	c.ExpectRefusal("scontrol delete NodeName=d2", "job "+job)
	c.ExpectRefusal("scontrol delete NodeName=n1", "slurm.conf")
	if status, reply := c.Call("DELETE", "/slurm/v0.0.39/node/d3", ""); status != http.StatusOK {
		t.Fatalf("%d %s", status, reply)
	}
	c.Expect("scontrol delete NodeName=d1; sinfo -h -p net -o '%l %N'", "5:00 d2")
}
