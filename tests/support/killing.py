"""Kill a job at each of its stages and files, resume it, and print what came of it as JSON.

A program that imports PyTorch once and forks for each kill: `python -m tests.support.killing FOLDER REQUEST...`.
"""

import json
import os
import signal
import sys
import threading
from functools import partial
from pathlib import Path

from tqdm import tqdm

from zslengine.core.progress import SILENT, Progress
from zslengine.jobs import worker
from zslengine.jobs.processes import MARK
from zslengine.jobs.request import Request
from zslengine.jobs.state import Job, read_job, write_job
from zslengine.methods.teacher import loop as teacher_training
from zslengine.pipelines.training.launch import resume_here, train_here
from zslengine.pipelines.work import work
from zslengine.store.catalogue import create_run, find_run
from zslengine.store.run import RunFolder

NAME = "job"
_replace = Path.replace


class Moments(Progress):
    """Hears of each stage, and of each file of a run just before it gets its name. Dies at the fatal moment."""

    def __init__(self, fatal=None):
        self.heard, self.fatal = [], fatal
        Path.replace = lambda file, target: self._before_naming(Path(target)) or _replace(file, target)

    def advance(self, stage, done=0, total=0):
        self._hear(stage)

    def _before_naming(self, file):
        if "cache" in file.parts[-4:]:
            self._hear("writing the cache")
        elif file.parent.parent.name == "runs" and file.name != "job.json":
            self._hear(f"writing {file.parent.name}/{file.name}")

    def _hear(self, moment):
        self.heard.append(moment)
        if (moment, self.heard.count(moment)) == self.fatal:
            os.kill(os.getpid(), signal.SIGKILL)


def results(home):
    """Of every run in the workspace, so that a nested run counts and a leftover shows."""
    runs = [RunFolder(folder) for folder in sorted((home / "runs").iterdir())]
    return {
        run.name: {
            "hash": [run.manifest.content_hash, run.hash_content()],
            "metrics": run.metrics,
            "validation": run.manifest.validation,
            "curves": run.read_log(),
            "files": sorted(file.name for file in run.folder.iterdir()),
        }
        if run.is_done
        else read_job(run).state
        for run in runs
    }


def work_as_if_queued(request, name, echo):
    run, job = create_run(name), Job(request=request)
    write_job(run, job)
    os.environ[MARK] = job.attempt
    worker.JobProgress = partial(worker.JobProgress, echo=echo)
    work(run.folder, job.kind)


def killed_and_resumed(request, home, fatal, start=train_here):
    os.environ["ZSL_HOME"] = str(home)
    if not (child := os.fork()):
        try:
            start(request, NAME, Moments(fatal))
        finally:
            os._exit(0)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    run = find_run(NAME)
    states = {folder.name: read_job(RunFolder(folder)).state for folder in (home / "runs").iterdir()}
    if (log := run.folder / "log.jsonl").exists():
        with log.open("a") as file:
            file.write('{"curve": "torn by the ki')
    resume_here(run, SILENT)
    return {"status": status, "states": states, "results": results(home)}


def main(folder, request):
    teacher_training.SECONDS_BETWEEN_CHECKPOINTS = 0
    os.environ["ZSL_HOME"] = str(folder / "unbroken")
    moments = Moments()
    train_here(request, NAME, moments)
    Path.replace = _replace
    report = {"unbroken": results(folder / "unbroken"), "killed": {}}
    for number, moment in enumerate(dict.fromkeys(moments.heard)):
        halfway = moments.heard.count(moment) // 2 + 1
        report["killed"][moment] = killed_and_resumed(request, folder / str(number), (moment, halfway))
    moment = "Checking the inputs"  # a foreground job has done this before its run exists
    report["killed"][moment] = killed_and_resumed(request, folder / "queued", (moment, 1), work_as_if_queued)
    return report


if __name__ == "__main__":
    tqdm.set_lock(threading.RLock())  # its own is shared with forks, and one may die holding it
    folder, requests = Path(sys.argv[1]), [Request.model_validate_json(text) for text in sys.argv[2:]]
    print(json.dumps({request.method: main(folder / request.method, request) for request in requests}))
