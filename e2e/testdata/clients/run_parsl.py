"""A block of two nodes, launched by srun, and given back at the end."""
import parsl
from parsl.executors import HighThroughputExecutor
from parsl.jobs.states import JobState
from parsl.launchers import SrunLauncher
from parsl.providers import SlurmProvider


@parsl.python_app
def square(n):
    import os
    return n * n, os.environ["SLURM_JOB_NUM_NODES"]


provider = SlurmProvider("batch", nodes_per_block=2, init_blocks=1, max_blocks=1, launcher=SrunLauncher(), cmd_timeout=60)
executor = HighThroughputExecutor(address="127.0.0.1", max_workers_per_node=1, provider=provider, encrypted=False)
with parsl.load(parsl.Config(executors=[executor])):
    assert [future.result() for future in [square(n) for n in range(5)]] == [(n * n, "2") for n in range(5)]
    assert [status.state for status in provider.status(["1"])] == [JobState.RUNNING]
