"""An array, a failure, and a job that saves its state and requeues itself when it is preempted."""
import os
import time
from pathlib import Path

import submitit


class Resumable(submitit.helpers.Checkpointable):
    def __init__(self):
        self.starts = 0

    def __call__(self):
        self.starts += 1
        if self.starts == 1:
            Path("started").touch()
            time.sleep(300)
        return self.starts, os.environ["SLURM_JOB_ID"], os.environ["SLURM_RESTART_COUNT"]


def rank():
    job = submitit.JobEnvironment()
    return job.global_rank, job.node, job.num_tasks


executor = submitit.AutoExecutor(folder="logs")
assert executor.cluster == "slurm", executor.cluster
executor.update_parameters(timeout_min=10, mem_gb=0.5, slurm_partition="batch", slurm_array_parallelism=2)

squares = executor.map_array(pow, range(4), [2] * 4)
assert [job.result() for job in squares] == [0, 1, 4, 9]
assert squares[3].job_id == "1_3"

assert "ZeroDivisionError" in str(executor.submit(divmod, 1, 0).exception())

resumable = executor.submit(Resumable())
while not Path("started").exists():
    time.sleep(0.1)
resumable._interrupt(timeout=False)
assert resumable.result() == (2, resumable.job_id, "1"), resumable.result()

executor.update_parameters(nodes=2, tasks_per_node=2)
assert executor.submit(rank).results() == [(0, 0, 4), (1, 0, 4), (2, 1, 4), (3, 1, 4)]
