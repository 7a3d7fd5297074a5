"""The one-node cluster that `.ci/slurm` starts. No test touches any other."""

import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from tests.support.commands import wait_until
from tests.support.needs import require


def ask(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


@contextmanager
def own_cluster(monkeypatch):
    """For one test at a time, since some take its node down."""
    folder = os.environ.get("ZSL_TEST_SLURM")
    require(folder, "needs ZSL_TEST_SLURM, the folder of a cluster from `.ci/slurm start`")
    monkeypatch.setenv("SLURM_CONF", f"{folder}/slurm.conf")
    monkeypatch.setattr("zslengine.jobs.slurm._queues", {})
    monkeypatch.setattr("zslengine.jobs.slurm.SECONDS_BETWEEN_QUERIES", 0.3)
    with FileLock(f"{folder}/tests.lock"):
        try:
            yield Path(folder)
        finally:
            monkeypatch.setenv("SLURM_CONF", f"{folder}/slurm.conf")
            ask("scancel", "--partition=tests")
            wait_until(lambda: not ask("squeue", "--noheader"))
