"""Which runs stand on which."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from zslengine.core.errors import UserError
from zslengine.jobs.state import Job, read_job
from zslengine.methods.inputs.marks import FieldMarks
from zslengine.methods.model import FindsParts, ReadsMarks, Recogniser
from zslengine.methods.registry import can, spec_of
from zslengine.store.catalogue import all_runs, finished_runs, with_content
from zslengine.store.run import RunFolder


def dependency_hashes(run: RunFolder) -> list[str]:
    return [needed for needed in (run.manifest.built_on, run.manifest.marks_from) if needed]


def with_dependencies(run: RunFolder) -> list[RunFolder]:
    """A finished run, then all that it stands on, directly or not."""
    found = {run.manifest.content_hash: run}
    for user in (runs := [run]):
        for content_hash in dependency_hashes(user):
            if content_hash not in found:
                if (needed := with_content(content_hash, run)) is None:
                    raise UserError(f"The run that {user.name} was trained on is missing or damaged. Restore it first.")
                found[content_hash] = needed
                runs.append(needed)
    return runs


def dependants(run: RunFolder, leaving: Collection[RunFolder]) -> list[RunFolder]:
    """The finished runs that would lose what they stand on, if this one and the others in `leaving` went."""
    if _is_leaf(run) or run not in (finished := finished_runs()):
        return []
    staying, content_hash = [other for other in finished if other not in leaving], run.manifest.content_hash
    if any(other.manifest.content_hash == content_hash for other in staying):
        return []
    return [other for other in staying if content_hash in dependency_hashes(other)]


def jobs_using(run: RunFolder) -> list[tuple[RunFolder, Job]]:
    """The unfinished jobs that name this run as their features, or that are running and may have picked it."""
    users = []
    for other in [] if _is_leaf(run) else all_runs():
        with suppress(UserError):  # a damaged job will never go on
            job = None if other.is_done else read_job(other)
            if job and (names_as_features(job, run) or (job.state == "running" and _may_pick(job, run))):
                users.append((other, job))
    return users


def names_as_features(job: Job, run: RunFolder) -> bool:
    features = job.request.features
    return bool(features) and (features == run.name or Path(str(features)).resolve() == run.folder.resolve())


def _is_leaf(run: RunFolder) -> bool:
    """Nothing stands on a recogniser or an unfinished run. Knowing so keeps the deleting of a large sweep quick."""
    try:
        return can(run, Recogniser)
    except UserError:
        return not run.is_done


def _may_pick(job: Job, run: RunFolder) -> bool:
    """A job looks for a fitting detector or marks run as it starts, and records its choice only at its end."""
    request = job.request
    if run not in finished_runs():
        return False
    if can(run, FindsParts):
        return bool(request.data) and not request.features and request.seed == run.manifest.seed
    return can(run, ReadsMarks) and FieldMarks in spec_of(request.method).inputs
