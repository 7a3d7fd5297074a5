"""Join the classes of the photos with the rows, articles and lines that name them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from zslengine.core.errors import UserError
from zslengine.data.checks.findings import Findings
from zslengine.data.class_names import ClassNames, spelling, tidy, with_suggestion
from zslengine.data.tables.sheets import is_workbook
from zslengine.data.text_files import is_windows_text, read_lines

_SUGGESTIONS = 50  # each one compares a name with every other


class NameUse(NamedTuple):
    written: str
    place: str  # such as "row 4"


def match_descriptions(
    source: str, mentions: Sequence[NameUse], names: ClassNames, findings: Findings
) -> dict[str, int]:
    """Which mention describes each class. One that fits no class adds a class to `names`."""
    matched, readings = defaultdict(list), []
    for at in sorted(range(len(mentions)), key=lambda at: (spelling(mentions[at].written), at)):
        written = mentions[at].written
        meant = names.meant_by(written)
        readings.append((mentions[at], meant))
        if not meant:
            names.add(written)
        if len(meant) <= 1:
            matched[meant[0] if meant else written].append(at)
    _report_inexact(source, readings, findings)
    doubled = [
        f"{name} ({' and '.join(mentions[at].place for at in sorted(found))})"
        for name, found in matched.items()
        if len(found) > 1
    ]
    findings.refuse("unmatched", f"Classes are described twice in {source}", "Keep one of each.", doubled)
    return {name: found[0] for name, found in matched.items()}


def refuse_undescribed(
    source: Path, classes: Sequence[str], described: Collection[str], spare: Collection[str], findings: Findings
) -> None:
    """`spare` are the described classes that have no photo, among which a misspelt name would be."""
    lacking = [name for name in classes if name not in described]
    findings.refuse(
        "unmatched",
        f"Classes are missing from {source.name}",
        _encoding_remedy(source, lacking) or "Describe them there, correct the spelling, or move their photos away.",
        [with_suggestion(name, spare) for name in lacking[:_SUGGESTIONS]] + lacking[_SUGGESTIONS:],
    )


def read_unseen(file: Path, names: ClassNames, classes: Iterable[str], findings: Findings) -> set[str]:
    unknown: list[str] = []
    readings = []
    for line in read_lines(file):
        if line.text.startswith("#") and not names.meant_by(line.text):
            continue
        for written in _names_on(line.text, names):
            if meant := names.meant_by(written):
                readings.append((NameUse(written, f"line {line.number}"), meant))
            else:
                suggested = with_suggestion(written[:60], classes if len(unknown) < _SUGGESTIONS else ())
                unknown.append(f"line {line.number}, {suggested}")
    if not (readings or unknown):
        raise UserError(f"{file.name} names no class. List the unseen classes, or delete it to have them drawn.")
    remedy = _encoding_remedy(file, unknown) or "Correct or delete them."
    findings.refuse("unmatched", f"Names in {file.name} are not classes", remedy, unknown)
    _report_inexact(file.name, readings, findings)
    return {meant[0] for _, meant in readings if len(meant) == 1}


def _encoding_remedy(source: Path, unmatched: Sequence[str]) -> str | None:
    if not "".join(unmatched).isascii() and source.is_file() and not is_workbook(source) and is_windows_text(source):
        return "The file is in an older encoding, so its accents may be misread. Save it as UTF-8."
    return None


def _report_inexact(source: str, readings: Sequence[tuple[NameUse, list[str]]], findings: Findings) -> None:
    """`readings` pair each name with the classes that it fits."""
    ambiguous, loose = [], []
    for (written, place), meant in readings:
        if len(meant) > 1:
            ambiguous.append(f"{place} ({written!r} fits {' and '.join(meant)})")
        elif meant and spelling(meant[0]) != spelling(written):
            loose.append(f"{written!r} is {meant[0]}")
    findings.refuse("unmatched", f"Names in {source} fit several classes", "Write them as the folders do.", ambiguous)
    findings.note("unmatched", f"Names in {source} are matched in spite of a number or punctuation", loose)


def _names_on(line: str, names: ClassNames) -> list[str]:
    """A line is one name, which a spreadsheet may have quoted or padded, or else a list of them."""
    bare = line.strip(",;\t ")
    unquoted = bare[1:-1].replace('""', '"') if re.fullmatch(r'"([^"]|"")*"', bare) else bare
    for whole in (unquoted, line):
        if names.meant_by(whole):
            return [tidy(whole)]
    return [name for piece in re.split(r"[,;\t]", bare) if (name := tidy(piece).strip("\"'"))]
