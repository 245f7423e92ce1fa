"""Scale up, compute, and scale down."""
import os
import subprocess
import time

from dask_jobqueue import SLURMCluster
from distributed import Client


def queued():
    return subprocess.check_output(["squeue", "-h", "-o", "%i"], text=True).split()


cluster = SLURMCluster(
    queue="batch", cores=1, memory="1GB", walltime="00:10:00", log_directory="logs", worker_extra_args=["--host", "127.0.0.1", "--no-dashboard"],
    scheduler_options={"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"},
)
with cluster, Client(cluster) as client:
    cluster.scale(jobs=2)
    client.wait_for_workers(2)
    assert sorted(client.run(lambda: os.environ["SLURM_JOB_ID"]).values()) == sorted(queued()) == ["1", "2"]
    assert client.submit(sum, client.map(pow, range(20), [2] * 20)).result() == 2470
    cluster.scale(jobs=0)
    while queued():
        time.sleep(0.2)
