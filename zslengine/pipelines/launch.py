"""Start training, here or in the queue. Torch is imported only once the run is listed."""

from zslengine.core.errors import UserError
from zslengine.core.progress import Progress
from zslengine.pipelines.plan import Plan, make_plan
from zslengine.runs.catalogue import create_numbered_run, create_run
from zslengine.runs.jobs import Job, read_job, working_on, write_job
from zslengine.runs.queue import submit, wait_for_turn
from zslengine.runs.reporting import JobProgress
from zslengine.runs.request import Request
from zslengine.runs.run import Run


def train_here(request: Request, name: str | None, echo: Progress) -> Run:
    plan, run, request = _prepare(request, name)
    job = Job(request=request, state="running")
    with working_on(run, job):
        _train(plan, run, job, echo)
    return run


def train_detached(request: Request, name: str | None) -> Run:
    _, run, request = _prepare(request, name)
    submit(run, request)
    return run


def resume_here(run: Run, echo: Progress) -> None:
    plan = _plan_again(run)
    job = Job(request=plan.request, state="running")
    with working_on(run, job):
        _train(plan, run, job, echo)


def resume_detached(run: Run) -> None:
    submit(run, _plan_again(run).request)


def _plan_again(run: Run) -> Plan:
    """Cached features and a Mean Teacher's checkpoint carry over. The quicker steps start afresh."""
    job = read_job(run)
    if job is None or job.state not in ("interrupted", "cancelled", "failed"):
        raise UserError(f"{run.name} is not interrupted, cancelled or failed. `zsl runs` shows its state.")
    return make_plan(job.request)


def work(run: Run, echo: Progress) -> None:
    """The life of a queued job's own process."""
    job = read_job(run)
    if job is None or job.pid is not None:
        raise UserError(f"{run.name} is not waiting for a process. Use `zsl train`.")
    job.state = "queued"
    with working_on(run, job):
        wait_for_turn(job)
        job.state = "running"
        write_job(run, job)
        _train(make_plan(job.request), run, job, echo)


def _prepare(request: Request, name: str | None) -> tuple[Plan, Run, Request]:
    """Check the request first, so that bad input leaves no run behind."""
    plan = make_plan(request)
    run = create_numbered_run(f"{request.method}-{plan.split.name}") if name is None else create_run(name)
    return plan, run, request.model_copy(update={"split": plan.split.name})


def _train(plan: Plan, run: Run, job: Job, echo: Progress) -> None:
    progress = JobProgress(run, job, echo)
    progress.advance("Loading PyTorch")
    from zslengine.pipelines.training import train

    train(plan, run, progress)
