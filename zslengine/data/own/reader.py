"""Read a user's own data folder. docs/reference/own-data.md describes it."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from zslengine.data.articles import article_files, read_article
from zslengine.data.checks.findings import Findings
from zslengine.data.class_names import ClassNames, in_order, tidy
from zslengine.data.dataset import OWN, UNLABELLED, Dataset
from zslengine.data.own.classes import NameUse, match_descriptions, read_unseen, refuse_undescribed
from zslengine.data.own.features import read_own_features
from zslengine.data.own.folder import GUIDES, LAYOUT, OwnFiles, Samples, find_layout, list_photos, visible_entries
from zslengine.data.own.split import FEWEST_DRAWN
from zslengine.data.tables.attributes import read_attribute_table


def read_own(folder: Path) -> Dataset:
    dataset, findings = survey_own(folder)
    findings.raise_errors(folder)
    return dataset


def survey_own(folder: Path) -> tuple[Dataset, Findings]:
    """As much as can be read. Unless the findings are free of errors, the data set is fit only for more checks."""
    findings = Findings()
    layout = find_layout(folder, findings)
    samples = _samples(layout, findings)
    photographed = set(samples.classes) - {""}
    names = ClassNames(in_order(photographed))

    attributes, articles = None, None
    if layout.attributes:
        with findings.catching("table"):
            attributes = _attributes(layout.attributes, names, findings)
    if layout.articles:
        articles = _articles(layout.articles, names, findings)
    sources = ((layout.attributes, attributes), (layout.articles, articles))
    descriptions = {source: set(described) for source, described in sources if source and described}

    spare = set().union(*descriptions.values()) - photographed
    keeps_spare = "" in samples.classes
    classes = in_order(photographed | spare if keeps_spare else photographed)
    for source, described in descriptions.items():
        refuse_undescribed(source, classes, described, described - photographed, findings)
    if photographed:
        fate = "count as unseen" if keeps_spare else "are left out"
        findings.note("unmatched", f"Classes that are described but have no labelled photo {fate}", in_order(spare))

    unseen = None
    # Against classes that could not all be read, a sound list would seem wrong.
    if layout.unseen and photographed and (attributes is not None or not layout.attributes):
        with findings.catching("unmatched"):
            listed = read_unseen(layout.unseen, names, photographed | spare, findings) | spare
            unseen = np.array([name in listed for name in classes])

    if keeps_spare and photographed and not layout.unseen and len(spare) < FEWEST_DRAWN:
        findings.note(
            "split",
            "There is no unseen.txt, so the unlabelled photos will all be named after classes that are drawn at "
            "random. List the classes that they may show in unseen.txt",
        )

    table = None
    if attributes and classes and set(classes) <= set(attributes):
        table = np.array([attributes[name] for name in classes])
        _note_indistinct(classes, table, findings)
    rows = {name: row for row, name in enumerate(classes)}
    labels = np.array([rows.get(name, UNLABELLED) for name in samples.classes], dtype=np.int64)
    order = sorted(range(len(labels)), key=lambda at: (labels[at] == UNLABELLED, labels[at], tidy(samples.paths[at])))
    dataset = Dataset(
        name=OWN,
        folder=folder,
        images=folder if samples.features is None else None,
        classes=classes,
        paths=[samples.paths[at] for at in order],
        labels=labels[order],
        attributes=table,
        notes=findings.notes,
        features=None if samples.features is None else samples.features[order],
        unseen=unseen,
        articles=layout.articles if articles else None,
    )
    return dataset, findings


def _samples(layout: OwnFiles, findings: Findings) -> Samples:
    photos = list_photos(layout, findings)
    if any(photos.classes):
        if layout.features:
            findings.note("layout", f"{layout.features.name} is not read, since the folder has photos")
        return photos
    if not layout.features:
        remedy = f"Lay the data out as {LAYOUT}." + (f" {GUIDES}" if layout.articles or layout.unlabelled else "")
        findings.refuse("layout", "There is no photo in a class's folder", remedy)
        return photos
    findings.note("layout", f"Photos are left out, since {layout.features.name} stands in for them", photos.paths)
    with findings.catching("features"):
        rows = read_own_features(layout.features, findings)
        if not any(rows.classes):
            findings.refuse("features", f"No row of {layout.features.name} has a label", "Label the seen classes.")
        return rows
    return Samples([], [])


def _attributes(file: Path, names: ClassNames, findings: Findings) -> dict[str, np.ndarray]:
    rows, faults = read_attribute_table(file, list(names))
    findings.extend(faults)
    findings.understood += faults.understood
    matched = match_descriptions(file.name, [NameUse(row.name, f"row {row.number}") for row in rows], names, findings)
    return {name: rows[at].values for name, at in matched.items()}


def _articles(folder: Path, names: ClassNames, findings: Findings) -> list[str]:
    """The classes that have one."""
    files = article_files(folder)
    others = [f"{folder.name}/{entry.name}" for entry in sorted(set(visible_entries(folder)) - set(files))]
    findings.note("layout", "Articles that are not .txt files are left out", others)
    by_text = defaultdict(list)
    for file in files:
        with findings.catching("unreadable"):
            by_text[" ".join(read_article(file).split())].append(file.name)
    alike = [" and ".join(group) for group in by_text.values() if len(group) > 1]
    findings.note("articles", "Articles are identical, and cannot tell their classes apart", alike)
    return list(
        match_descriptions(folder.name, [NameUse(tidy(file.stem), file.name) for file in files], names, findings)
    )


def _note_indistinct(classes: list[str], table: np.ndarray, findings: Findings) -> None:
    by_values = defaultdict(list)
    for name, values in zip(classes, table, strict=True):
        if np.isfinite(values).all():
            by_values[tuple(values)].append(name)
    alike = [" and ".join(group) for group in by_values.values() if len(group) > 1]
    findings.note("table", "Classes have the same attributes, which cannot tell them apart", alike)
    empty = [name for name, values in zip(classes, table, strict=True) if not values.any()]
    findings.note("table", "Classes have 0 for every attribute, which says nothing of them", empty)
