"""`zsl evaluate` and `zsl runs`."""

import json
from typing import Any

from zslengine.cli.options import AsJson, RunName
from zslengine.cli.tables import print_table
from zslengine.jobs.summary import protocol, summarise
from zslengine.methods.model import Recogniser
from zslengine.methods.registry import can, notes_of, spec_of
from zslengine.store.catalogue import all_runs, find_run
from zslengine.store.run import RunFolder

_LABELS = {
    "zsl": "Accuracy among unseen classes",
    "zsl_per_photo": "The same, per photo",
    "seen": "Generalised, seen",
    "unseen": "Generalised, unseen",
    "h": "H (uncalibrated)",
    "ausuc": "AUSUC",
}


def evaluate(run: RunName, as_json: AsJson = False) -> None:
    """Print a finished run's figures on its test photos."""
    found = find_run(run)
    manifest = found.manifest
    if as_json:
        protocol_of = manifest.model_dump(include={"split", "transductive", "backbone", "notes"})
        print(json.dumps(found.metrics | protocol_of | {"caveats": spec_of(manifest.method).caveats(found)}))
    else:
        print_figures(found)


def runs(as_json: AsJson = False) -> None:
    """List the built-in runs and your own."""
    summaries = [summarise(run) for run in all_runs()]
    if as_json:
        print(json.dumps(summaries))
        return
    rows = [["name", "method", "split", "state", "accuracy", "H", "PCK", ""]]
    for summary in summaries:
        figures = [_shown(summary["metrics"], key) for key in ("zsl", "h", "pck")]
        rows.append(
            [*(summary[key] or "-" for key in ("name", "method", "split", "state")), *figures, summary["error"] or ""]
        )
    print_table(rows)


def print_figures(run: RunFolder) -> None:
    columns, rows = [run.metrics], []
    for key, headings in (("without_usa", ["with USA", "without"]), ("in_pool", ["all test photos", "the pool"])):
        if key in run.metrics:
            columns, rows = [run.metrics, run.metrics[key]], [["", *headings]]
    for key, label in (_LABELS | {own.key: own.label for own in spec_of(run.manifest.method).figures}).items():
        if run.metrics.get(key) is not None:
            rows.append([label, *(_shown(column, key) for column in columns)])
    print(f"{run.name}: {protocol(run)}")
    if any(row[0] for row in rows):
        print_table(rows)
    for note in notes_of(run):
        print(note)
    if run.manifest.data_id and can(run, Recogniser):
        print(f"For each photo's prediction: zsl predictions {run.name} --csv FILE")


def _shown(metrics: dict[str, Any], key: str) -> str:
    if metrics.get(key) is None:
        return "-"
    return f"{metrics[key]:.3f}" if key in ("ausuc", "box_iou") else f"{metrics[key]:.1f}"
