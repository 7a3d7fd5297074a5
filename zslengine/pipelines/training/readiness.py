"""Whether training would start on a data folder: the data's check, and then the planner's own."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from zslengine.core.errors import UserError, some
from zslengine.core.progress import SILENT, Progress
from zslengine.core.settings import DEFAULT_BACKBONE, DescribedSettings
from zslengine.data.articles import read_articles
from zslengine.data.checks.check import Report, check_data
from zslengine.data.splits import Split
from zslengine.encoders.tfidf import UNSPACED_RUN, term_weights
from zslengine.jobs.request import Request
from zslengine.methods.candidates import candidates
from zslengine.methods.inputs.descriptions import Descriptions
from zslengine.methods.plan import Plan
from zslengine.methods.registry import package_names, spec_of


class Readiness(NamedTuple):
    report: Report
    methods: list[str]  # those of `general_methods` that would start with their default settings and seed

    @property
    def verdict(self) -> str:
        if not self.report.ok:
            return "Not ready to train."
        return "Ready to train." if self.methods == general_methods() else f"Only {some(self.methods, 9)} can train."


def general_methods() -> list[str]:
    """Those that take any subject, described in either way."""
    return [method for method in package_names() if issubclass(spec_of(method).settings, DescribedSettings)]


def check_readiness(folder: Path, progress: Progress = SILENT, *, needs_descriptions: bool = True) -> Readiness:
    report = check_data(folder, progress, needs_descriptions=needs_descriptions)
    if not (report.ok and report.split):
        return Readiness(report, [])
    refusals = {method: said for method in general_methods() if (said := _refusal(method, report, report.split))}
    able = [method for method in general_methods() if method not in refusals]
    if able:
        report.findings.note("method", "Some methods will refuse the data", refusals.values())
        _check_articles(report)
    else:
        report.findings.refuse("method", "Every method refuses the data", "", refusals.values())
    report.findings.sort(key=lambda finding: not finding.blocks)
    return Readiness(report, able if report.ok else [])


def _refusal(method: str, report: Report, split: Split) -> str | None:
    spec, dataset = spec_of(method), report.dataset
    # All share their descriptions, which are slow to read and so are checked once.
    spec = replace(spec, inputs=tuple(kind for kind in spec.inputs if kind is not Descriptions))
    request, backbone = Request(method=method, data=dataset.folder), DEFAULT_BACKBONE if dataset.images else None
    try:
        spec.check_classes(len(split.classes))
        Plan(request, spec, candidates(method, {}), split, backbone, dataset, None).resolved()
    except UserError as error:
        return str(error).removesuffix(".")
    return None


def _check_articles(report: Report) -> None:
    dataset, findings = report.dataset, report.findings
    if dataset.articles is None:
        return
    try:
        text = term_weights(dataset.classes, read_articles(dataset.articles, dataset.classes))
    except UserError as error:
        if dataset.attributes is None:
            findings.refuse("articles", str(error).removesuffix("."), "")
        else:
            findings.note("articles", f"Only the attributes can be trained on. {str(error).removesuffix('.')}")
        return
    pairs = " Scripts without spaces are read as pairs of characters." * any(map(UNSPACED_RUN.match, text.terms))
    findings.tell(f"{dataset.articles.name}: {len(text.terms):,} terms occur in enough of them to be used.{pairs}")
