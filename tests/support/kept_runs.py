"""Small runs in any state, written without training, and the `zsl` command without a new process."""

import io
import sys
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from subprocess import CompletedProcess
from unittest.mock import patch

import numpy as np
import pytest

from zslengine.cli.main import main
from zslengine.data.splits import Split
from zslengine.jobs.request import Request
from zslengine.jobs.state import Job, working_on, write_job
from zslengine.methods.candidates import candidates
from zslengine.store.catalogue import built_in, create_run
from zslengine.store.tables import write_split


def small_run(name, method="eszsl", content=0, on=None, zsl=50.0, **manifest):
    """Runs with the same `content` have the same hash."""
    return finish(create_run(name), method, content, on, zsl, **manifest)


def finish(run, method="eszsl", content=0, on=None, zsl=50.0, **manifest):
    labels, unseen = np.arange(3), np.array([False, False, True])
    split = Split(
        "CUB", "ps", ["a", "b", "c"], unseen, ["a/1", "b/1", "c/1"], labels, labels, np.zeros((0, 3), bool), []
    )
    write_split(run, split)
    run.write_arrays("weights", {method: np.full(4, content, np.float32)})
    run.write_json("metrics", dict.fromkeys(("seen", "unseen", "h", "ausuc")) | {"zsl": zsl})
    own = {
        "method": method,
        "settings": candidates(method, {})[0].model_dump(),
        "built_on": on and on.manifest.content_hash,
        "content_hash": run.hash_content(),
    }
    run.write_json("manifest", built_in("aibe").read_json("manifest") | own | manifest)
    return run


def stopped_job(name, **request):
    run = create_run(name)
    write_job(run, Job(request=Request(**{"method": "eszsl"} | request), state="cancelled"))
    return run


@contextmanager
def active_job(name, state="running", **request):
    run = create_run(name)
    with working_on(run, Job(request=Request(**{"method": "eszsl"} | request), state=state)):
        yield run


def zsl_here(*arguments, typed=""):
    out, err = io.StringIO(), io.StringIO()
    with (
        patch.multiple(sys, argv=["zsl", *map(str, arguments)], stdin=io.StringIO(typed)),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as ended,
    ):
        main()
    return CompletedProcess(arguments, ended.value.code or 0, out.getvalue(), err.getvalue())


def own_names(home):
    return sorted(entry.name for entry in home.glob("runs/*"))
