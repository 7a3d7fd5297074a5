"""Submit a job to Slurm, ask for its status, and cancel it. See docs/reference/jobs.md."""

import io
import os
import re
import shutil
import subprocess
import threading
import time
from contextlib import redirect_stderr, suppress
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from zslengine.core.device_names import DEVICE_VARIABLE
from zslengine.core.errors import UserError, first_line
from zslengine.core.files import write_bytes
from zslengine.core.workspace import workspace
from zslengine.jobs.folders import Folder
from zslengine.jobs.log import log_file
from zslengine.jobs.processes import MARK, work_command
from zslengine.jobs.request import JobRequest

# A page that watches a whole sweep asks the controller once in this time, and less often while it does not answer.
SECONDS_BETWEEN_QUERIES = 5
SECONDS_BETWEEN_RETRIES = 60
SECONDS_TO_ANSWER = 10

FORGOTTEN = "FORGOTTEN"
ENDED = (
    *("BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED"),
    *("TIMEOUT", FORGOTTEN),
)


class Submission(BaseModel):
    id: str
    folder: str  # of its script; ids start again when a controller loses its state, so this must match too
    user: int


class SlurmStatus(NamedTuple):
    state: str
    reason: str = ""


class NoAnswerError(UserError):
    """Slurm cannot be reached from here, or refuses."""


_queues: dict[int, tuple[float, dict[tuple[str, str], SlurmStatus] | str]] = {}  # by user: when to ask again, and what
_asking = threading.Lock()


def require_slurm() -> None:
    if not all(map(shutil.which, ("sbatch", "srun"))):
        raise UserError("This machine has no Slurm commands. Submit from a login node, or leave out --slurm.")


def submit(folder: Folder, request: JobRequest) -> Submission:
    import submitit

    scripts, command = folder.folder / "slurm", work_command(folder, request.kind)
    options = {"job-name": f"zsl-{folder.name}", **_resources(request), **(request.slurm or {})}
    fixed = {
        "output": str(log_file(folder)).replace("%", "%%"),
        "signal": "CONT@1",  # submitit's own warning of the time limit would end the job 90 s early
    }
    executor = submitit.SlurmExecutor(scripts)
    executor.update_parameters(
        time=None,  # the partition's limit, where submitit would ask for five minutes
        wckey=None,
        use_srun=False,
        stderr_to_stdout=True,
        additional_parameters={key.replace("-", "_"): value or True for key, value in (options | fixed).items()},
    )
    # Taking the place of submitit's process, which ignores SIGTERM, lets scancel end the job at once.
    environment = ["env", "-u", MARK, "-u", DEVICE_VARIABLE]  # the submitter's devices are not the node's
    environment += [f"ZSL_HOME={workspace()}", "PYTHONUNBUFFERED=1", "PYTHONFAULTHANDLER=1"]
    try:
        with redirect_stderr(io.StringIO()):  # or submitit prints sbatch's refusal as well
            job = executor.submit(os.execvp, "env", [*environment, *command])
    except submitit.core.utils.FailedJobError as error:
        said = "; ".join(str(error).replace("sbatch: ", "").replace("error: ", "").splitlines()[:2])
        raise UserError(f"Slurm did not take the job ({said}). Check its options, and that `sinfo` answers.") from error
    _queues.clear()
    return Submission(id=job.job_id, folder=str(scripts), user=os.getuid())


def status_of(folder: Folder, submission: Submission) -> SlurmStatus:
    """An end is kept in the job's folder, since the controller forgets it within minutes."""
    ending = folder.folder / "slurm" / f"{submission.id}_end.txt"
    with suppress(FileNotFoundError):
        return SlurmStatus(ending.read_text())
    key = submission.id, submission.folder
    # Another process may have submitted it since the last query.
    found = _queue(submission.user).get(key) or _queue(submission.user, afresh=True).get(key) or _accounted(submission)
    if found.state in ENDED and found.state != "PREEMPTED":  # which Slurm may yet queue again
        with suppress(OSError):
            write_bytes(ending, found.state.encode())
    return found


def cancel(folder: Folder, submission: Submission) -> None:
    """Returns once Slurm has ended the job's processes, or has had time to."""
    try:
        _ask("scancel", submission.id)
    except NoAnswerError as error:
        raise UserError(f"Slurm did not cancel {folder.name} ({error}). Try again when `sinfo` answers.") from error
    deadline = time.monotonic() + SECONDS_TO_ANSWER
    with suppress(NoAnswerError):
        _queues.clear()
        while status_of(folder, submission).state not in ENDED and time.monotonic() < deadline:
            time.sleep(0.5)
            _queues.clear()


def gpus_asked_for(request: JobRequest) -> int | None:
    """None where only Slurm can tell, as for GPUs by the socket or several kinds of resource."""
    options = _resources(request) | (request.slurm or {})
    asked = [(key, value) for key, value in options.items() if key.startswith(("gres", "gpus"))]
    match asked:
        case [("gres", value)] if found := re.fullmatch(r"gpu(?::[A-Za-z][^:,]*)?(?::([0-9]{1,4}))?", value):
            return int(found[1] or 1)
        case [("gpus" | "gpus-per-node" | "gpus-per-task", value)] if re.fullmatch(r"([^:,]+:)?[0-9]{1,4}", value):
            return int(value.rpartition(":")[2])
    return None


def _resources(request: JobRequest) -> dict[str, str]:
    """What the request implies, unless the user has asked for that kind of resource."""
    asked, resources = request.slurm or {}, {}
    if request.device.startswith("cuda") and not any(key.startswith(("gres", "gpus")) for key in asked):
        resources["gres"] = f"gpu:{request.processes}"
    if request.processes > 1 and not any(key.startswith("cpus-per") for key in asked):
        resources["cpus-per-task"] = str(request.processes)
    return resources


def _queue(user: int, afresh: bool = False) -> dict[tuple[str, str], SlurmStatus]:
    """submitit asks sacct, which needs accounting, and keeps its answer for up to ten minutes."""
    with _asking:
        due, answer = _queues.get(user, (0.0, {}))
        if afresh or time.monotonic() >= due:
            try:
                lines = _ask("squeue", "--noheader", "--all", "--states=all", f"--user={user}", "--format=%i|%T|%r|%o")
                rows = (line.split("|", 3) for line in lines if line.count("|") >= 3)
                answer = {(job, str(Path(script).parent)): SlurmStatus(state, why) for job, state, why, script in rows}
                _queues[user] = time.monotonic() + SECONDS_BETWEEN_QUERIES, answer
            except NoAnswerError as error:
                answer = str(error)
                _queues[user] = time.monotonic() + SECONDS_BETWEEN_RETRIES, answer
    if isinstance(answer, str):
        raise NoAnswerError(answer)
    return answer


def _accounted(submission: Submission) -> SlurmStatus:
    with suppress(NoAnswerError):  # not every cluster keeps accounts
        for line in _ask("sacct", "-nXP", f"--jobs={submission.id}", f"--user={submission.user}", "--format=State"):
            if (state := line.partition(" ")[0]) in ENDED:  # as in "CANCELLED by 1000"
                return SlurmStatus(state)
    return SlurmStatus(FORGOTTEN)


def _ask(*command: str) -> list[str]:
    # A user's defaults, such as SQUEUE_PARTITION, would hide jobs.
    environment = {key: value for key, value in os.environ.items() if not key.startswith(("SQUEUE_", "SCANCEL_"))}
    try:
        answer = subprocess.run(
            command, capture_output=True, errors="replace", env=environment, timeout=SECONDS_TO_ANSWER, check=False
        )
    except subprocess.TimeoutExpired as error:
        raise NoAnswerError(f"{command[0]} gave no answer in {SECONDS_TO_ANSWER} s") from error
    except OSError as error:
        raise NoAnswerError(first_line(error)) from error
    if answer.returncode:
        raise NoAnswerError(answer.stderr.strip().rpartition("\n")[2] or f"{command[0]} failed")
    return answer.stdout.splitlines()
