"""Check a data folder before training: its tables and names, and then every photo."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from zslengine.core.errors import UserError
from zslengine.core.progress import SILENT, Progress
from zslengine.data.checks.duplicates import note_likely_copies, surplus_copies
from zslengine.data.checks.findings import Findings
from zslengine.data.checks.fingerprints import Fingerprint, digest_of, fingerprints
from zslengine.data.dataset import OWN, UNLABELLED, Dataset
from zslengine.data.formats import own_data_folder, read_dataset
from zslengine.data.own.folder import roles_in
from zslengine.data.own.reader import survey_own
from zslengine.data.splits import Split, make_split


@dataclass(frozen=True)
class Report:
    dataset: Dataset  # what training would get
    findings: Findings
    split: Split | None = None  # with the default seed, if nothing stands in its way

    @property
    def ok(self) -> bool:
        return not self.findings.errors

    @property
    def counts(self) -> dict[str, int | None]:
        data = self.dataset
        unlabelled = int((data.labels == UNLABELLED).sum())
        return {
            "classes": len(data.classes),
            "unseen": None if data.unseen is None else int(data.unseen.sum()),
            "labelled": len(data.paths) - unlabelled,
            "unlabelled": unlabelled,
            "attributes": None if data.attributes is None else data.attributes.shape[1],
        }

    @property
    def summary(self) -> str:
        counts, what = self.counts, "photos" if self.dataset.images else "rows of features"
        facts = [f"{counts['classes']:,} classes" + (f" ({counts['unseen']:,} unseen)" if counts["unseen"] else "")]
        facts += [f"{counts[kind]:,} {kind} {what}" for kind in ("labelled", "unlabelled") if counts[kind]]
        facts += [f"{counts['attributes']:,} attributes"] if counts["attributes"] else []
        return ", ".join([*facts, "articles"] if self.dataset.articles else facts) + "."


def check_data(folder: Path, progress: Progress = SILENT, *, needs_descriptions: bool = True) -> Report:
    """Every problem at once."""
    own = own_data_folder(folder)
    if own is None:
        return _check_benchmark(read_dataset(folder), progress)
    dataset, findings = survey_own(own)
    if needs_descriptions and "attributes" not in roles_in(own) and dataset.articles is None:
        findings.refuse("layout", "Nothing describes the classes", "Add attributes.csv, or articles/<class>.txt.")
    is_whole = not findings.errors
    dataset = _screen(dataset, findings, progress)
    return _report(dataset, findings, is_whole=is_whole)


def _report(dataset: Dataset, findings: Findings, *, is_whole: bool) -> Report:
    split = None
    if is_whole:
        with findings.catching("split"):
            split = make_split(None, dataset, 0)
    findings.sort(key=lambda finding: not finding.blocks)
    return Report(dataset, findings, split)


def screened(dataset: Dataset, progress: Progress = SILENT) -> Dataset:
    """A user's own data without its unreadable photos and surplus copies, and with a note on each kind."""
    if dataset.name != OWN or dataset.roles is not None:
        return dataset
    findings = Findings()
    dataset = _screen(dataset, findings, progress)
    findings.raise_errors(dataset.folder)
    return dataset


def _screen(dataset: Dataset, findings: Findings, progress: Progress) -> Dataset:
    new = Findings()
    if dataset.features is not None:
        usable = np.flatnonzero(np.isfinite(dataset.features).all(axis=1) & dataset.features.any(axis=1))
        digests = {row: digest_of(dataset.features[row].tobytes()) for row in usable.tolist()}
        kept = sorted(digests.keys() - surplus_copies(dataset, digests, new))
    else:
        readable, faults = _decode_all(dataset, progress)
        new.note_with_count("unreadable", "Unreadable photos are left out", faults)
        digests = {row: found.digest for row, found in readable.items()}
        kept = sorted(digests.keys() - surplus_copies(dataset, digests, new))
        distinct = {digests[row]: row for row in reversed(kept)}
        note_likely_copies(dataset, {row: readable[row].miniature for row in sorted(distinct.values())}, new)
    _refuse_emptied(dataset, digests, kept, new)
    findings += new
    dataset = replace(dataset, notes=dataset.notes + [note for note in new.notes if note not in dataset.notes])
    if len(kept) == len(dataset.paths):
        return dataset
    features = None if dataset.features is None else dataset.features[kept]
    return replace(dataset, paths=[dataset.paths[row] for row in kept], labels=dataset.labels[kept], features=features)


def _decode_all(dataset: Dataset, progress: Progress) -> tuple[dict[int, Fingerprint], list[str]]:
    results = dict(enumerate(fingerprints(dataset.images, dataset.paths, progress) if dataset.images else []))
    faults = [
        f"{dataset.paths[row]} ({str(result).partition('. ')[0]})"
        for row, result in results.items()
        if isinstance(result, UserError)
    ]
    return {row: result for row, result in results.items() if isinstance(result, Fingerprint)}, faults


def _refuse_emptied(dataset: Dataset, readable: dict[int, bytes], kept: list[int], findings: Findings) -> None:
    """Leaving photos out must not turn a class into one that has none, or leave such a class nothing to match."""
    before, after = set(dataset.labels.tolist()), set(dataset.labels[list(readable)].tolist())
    emptied = [dataset.classes[label] for label in sorted(before - after - {UNLABELLED})]
    if dataset.images:
        findings.refuse(
            "unreadable", "Classes have no readable photo", "Replace their photos, or move them away.", emptied
        )
    if UNLABELLED in before and UNLABELLED not in dataset.labels[kept] and len(before) <= len(dataset.classes):
        findings.refuse(
            "unreadable",
            "No unlabelled photo is left for the classes that have no labelled one",
            "Add some that are readable and are not copies of labelled ones.",
        )


def _check_benchmark(dataset: Dataset, progress: Progress) -> Report:
    """Nothing is left out, since figures on a benchmark are comparable only if all of it is used."""
    findings = Findings()
    readable, faults = _decode_all(dataset, progress)
    findings.refuse("unreadable", f"Photos are unreadable ({len(faults):,})", "Restore them from the archive.", faults)
    note_likely_copies(dataset, {row: found.miniature for row, found in readable.items()}, findings)
    for note in dataset.notes:
        findings.note("layout", note.removesuffix("."))
    if dataset.features is not None:
        findings.tell(f"The features are {' x '.join(f'{side:,}' for side in dataset.features.shape[1:])} wide.")
    return _report(dataset, findings, is_whole=True)
