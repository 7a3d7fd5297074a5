"""Check where a request asks to run: its device, its processes and its Slurm options."""

import os
import re
import sys
from collections.abc import Iterable

from zslengine.core.device_names import check_device, meant_device
from zslengine.core.errors import UserError
from zslengine.jobs.request import JobRequest
from zslengine.jobs.slurm import gpus_asked_for, require_slurm

MOST_PROCESSES = 64
# A job is one task on one node, and its id and log must be where the app looks for them.
_FIXED_OPTIONS = (
    *("array", "clusters", "error", "nodes", "ntasks", "ntasks-per-node", "open-mode", "output", "parsable", "quiet"),
    *("signal", "test-only", "wait", "wrap"),
)


def check_placement(request: JobRequest) -> None:
    check_device(request.device)
    if "TORCHELASTIC_RUN_ID" in os.environ:  # each of its processes would start a job
        raise UserError("zsl starts torchrun itself. Run it directly, with --processes N.")
    if not 1 <= request.processes <= MOST_PROCESSES:
        raise UserError(f"A job cannot have {request.processes} processes. Give 1 to {MOST_PROCESSES}.")
    if request.processes > 1 and sys.platform == "win32":
        raise UserError("On Windows a job has one process. Leave out --processes, or run it under WSL.")
    if request.processes > 1 and request.slurm is None and meant_device(request.device) == "mps":
        raise UserError("Apple's GPU takes one process. Leave out --processes, or use --device cpu.")
    for key, value in (request.slurm or {}).items():
        if not re.fullmatch(r"[a-z][a-z-]+", key) or not value.isprintable():
            raise UserError(f"{key!r} with {value!r} is no Slurm option. Use sbatch's long names, as in time=2:00:00.")
        if key in _FIXED_OPTIONS:
            raise UserError(f"The Slurm option {key} would change how the job is run or watched. Leave it out.")
    if request.slurm is not None:
        _check_slurm_device(request, request.slurm)
        require_slurm()


def _check_slurm_device(request: JobRequest, options: dict[str, str]) -> None:
    """Here, or it would fail only after its wait in Slurm's queue."""
    if request.device == "mps":
        raise UserError("A Slurm node has no Apple GPU. Use --device cuda or cpu.")
    if not request.device.startswith("cuda") or "exclusive" in options:  # which gives all that the node has
        return
    first, given = int(request.device.partition(":")[2] or 0), gpus_asked_for(request)
    if given is not None and first + request.processes > given:
        remedy = "Use --device cuda, and Slurm chooses the cards" if first else "Ask for one for each process"
        raise UserError(
            f"This job asks Slurm for {given} GPU(s), which it numbers from cuda:0, so there would be no "
            f"cuda:{first + request.processes - 1}. {remedy}."
        )


def parse_slurm_options(assignments: Iterable[str]) -> dict[str, str]:
    """An option with no value, such as `exclusive`, is a flag."""
    pairs = (assignment.partition("=") for assignment in assignments)
    return {key.strip().lstrip("-").replace("_", "-"): value.strip() for key, _, value in pairs}
