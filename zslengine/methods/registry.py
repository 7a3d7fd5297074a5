"""The methods by name, and the settings that a user's words ask of one."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from zslengine.core.errors import UserError
from zslengine.core.settings import Settings
from zslengine.methods.aibe.spec import AibeSettings
from zslengine.methods.baseline_settings import EszslSettings, VscSettings, ZslnsSettings
from zslengine.methods.detector.spec import DetectorSettings, LocatorSettings
from zslengine.methods.marks.spec import MarksSettings
from zslengine.methods.one_file.loading import added_method, method_files
from zslengine.methods.pzsc.spec import PzscSettings
from zslengine.methods.teacher.spec import TeacherSettings
from zslengine.methods.transport.spec import PhrasesSettings, TransportSettings

MAX_CANDIDATES = 100

METHODS: dict[str, type[Settings]] = {
    "aibe": AibeSettings,
    "teacher": TeacherSettings,
    "pzsc": PzscSettings,
    "detector": DetectorSettings,
    "locator": LocatorSettings,
    "marks": MarksSettings,
    "transport": TransportSettings,
    "phrases": PhrasesSettings,
    "eszsl": EszslSettings,
    "zslns": ZslnsSettings,
    "vsc": VscSettings,
}
RECOGNISERS = tuple(method for method, kind in METHODS.items() if "articles" in kind.inputs)


def method_names() -> list[str]:
    """Ours, then those that the user added."""
    return list(METHODS | method_files())


def recognises(method: str) -> bool:
    """Every added method names classes, so its runs can be shown even where its file is missing."""
    return method in RECOGNISERS or method not in METHODS


def title_of(method: str) -> str:
    return METHODS[method].title if method in METHODS else method


def parse_assignments(assignments: Sequence[str]) -> dict[str, list[str]]:
    """`KEY=VALUE`, or `KEY=VALUE,VALUE` to let the validation classes choose."""
    parsed = {}
    for assignment in assignments:
        key, equals, values = assignment.partition("=")
        if not equals:
            raise UserError(f"{assignment!r} is not a setting. Write it as KEY=VALUE.")
        parsed[key.strip()] = [value.strip() for value in values.split(",")]
    return parsed


def settings_of(method: str) -> type[Settings]:
    if method not in method_names():
        raise UserError(f"There is no method {method!r}. Choose from {', '.join(method_names())}.")
    return METHODS[method] if method in METHODS else added_method(method).settings


def paper_preset(method: str, dataset: str) -> dict[str, list[Any]]:
    if not (published := settings_of(method).published(dataset)):
        raise UserError(f"{method} has no paper preset. Leave it out.")
    return {key: [value] for key, value in published.items()}


def candidates(method: str, overrides: Mapping[str, Sequence[Any]]) -> list[Settings]:
    """Every combination of the values given, with defaults for the rest."""
    kind = settings_of(method)
    if method in METHODS and (file := method_files().get(method)):
        raise UserError(f"{file} has a built-in method's name. Rename the file.")
    grid = {**kind.default_search, **overrides}
    for key, values in grid.items():
        if key not in kind.model_fields:
            raise UserError(f"{method} has no setting {key!r}. Choose from {', '.join(kind.model_fields)}.")
        if not values:
            raise UserError(f"{key} has no value. Give it one, or leave it out.")
        if len(values) > 1 and key not in kind.searchable:
            raise UserError(f"{key} takes one value, not {len(values)}.")
    if (count := math.prod(map(len, grid.values()))) > MAX_CANDIDATES:
        raise UserError(f"These settings make {count} combinations, over the limit of {MAX_CANDIDATES}. Give fewer.")
    try:
        return [kind(**dict(zip(grid, values, strict=True))) for values in itertools.product(*grid.values())]
    except ValidationError as error:
        fault = error.errors()[0]
        key = str(fault["loc"][0]) if fault["loc"] else "The settings"  # an added method may check several at once
        hint = " Commas separate values; decimals take a point." if len(grid.get(key, ())) > 1 else ""
        raise UserError(f"{key} cannot be {fault['input']!r}. {fault['msg']}.{hint}") from error
