"""What can be trained, and with which settings. Every value is checked here, once."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from zslengine.core.errors import UserError

DEFAULT_BACKBONE = "facebook/dinov2-small"
MAX_CANDIDATES = 100


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    # Settings that take several values, of which the split's validation classes choose one.
    searchable: ClassVar[frozenset[str]] = frozenset()
    default_search: ClassVar[dict[str, list[float]]] = {}


class AibeSettings(Settings):
    semantics: Literal["auto", "attributes", "text"] = Field(
        "auto",
        description="What describes a class. Auto takes attributes if the data has them and no articles are given.",
    )
    usa_weight: float = Field(0.1, gt=0, le=100, description="Weight of the unseen alignment loss (Eq. 16).")
    warm_up: float = Field(0.5, ge=0, lt=1, description="Share of the steps before USA starts.")
    steps: int = Field(600, ge=1, le=100_000, description="Full-batch Adam steps for each twin.")
    width: int = Field(512, ge=1, le=8192, description="Units in each hidden layer.")
    learning_rate: float = Field(3e-3, gt=0, le=1, description="Adam's step size.")
    weight_decay: float = Field(1e-4, ge=0, le=1, description="Adam's L2 penalty.")
    neighbours: int = Field(3, ge=0, le=100, description="Most similar classes that each class is linked to (Eq. 6).")
    edge_weight: float = Field(0.003, ge=0, le=1, description="Weight of a link, beside a class's own weight of 1.")

    searchable = frozenset(
        {"usa_weight", "warm_up", "steps", "width", "learning_rate", "weight_decay", "neighbours", "edge_weight"}
    )


class PzscSettings(Settings):
    variance_weight: float = Field(ge=1e-6, le=1e9, description="Lambda 1 of Eq. 3: keeps the classifiers small.")
    sparsity_weight: float = Field(ge=1e-6, le=1e9, description="Lambda 2 of Eq. 3: ties each term to few parts.")
    tolerance: float = Field(1e-4, ge=1e-8, le=0.1, description="Stop once the objective is this near its minimum.")
    max_iterations: int = Field(1000, ge=1, le=100_000, description="Most reweighting steps.")

    searchable = frozenset({"variance_weight", "sparsity_weight"})
    default_search = {"variance_weight": [10, 100], "sparsity_weight": [0.1, 1]}


class DetectorSettings(Settings):
    epochs: int = Field(4, ge=1, le=1000, description="Passes over the seen training photos.")
    width: int = Field(96, ge=1, le=2048, description="Channels in the keypoint head.")
    learning_rate: float = Field(4e-3, gt=0, le=1, description="AdamW's peak step size.")
    part_width: int = Field(64, ge=1, le=2048, description="Principal components kept of each part's feature.")


class LocatorSettings(Settings):
    epochs: int = Field(12, ge=1, le=1000, description="Passes over the seen training photos.")
    width: int = Field(64, ge=1, le=2048, description="Channels in the locator head.")
    learning_rate: float = Field(4e-3, gt=0, le=1, description="AdamW's peak step size.")


METHODS: dict[str, type[Settings]] = {
    "aibe": AibeSettings,
    "pzsc": PzscSettings,
    "detector": DetectorSettings,
    "locator": LocatorSettings,
}


def parse_assignments(assignments: Sequence[str]) -> dict[str, list[str]]:
    """`KEY=VALUE`, or `KEY=VALUE,VALUE` to let the validation classes choose."""
    parsed = {}
    for assignment in assignments:
        key, equals, values = assignment.partition("=")
        if not equals:
            raise UserError(f"{assignment!r} is not a setting. Write it as KEY=VALUE.")
        parsed[key.strip()] = [value.strip() for value in values.split(",")]
    return parsed


def candidates(method: str, overrides: Mapping[str, Sequence[Any]]) -> list[Settings]:
    """Every combination of the values given, with defaults for the rest."""
    if method not in METHODS:
        raise UserError(f"There is no method {method!r}. Choose from {', '.join(METHODS)}.")
    kind = METHODS[method]
    grid = {**kind.default_search, **overrides}
    for key, values in grid.items():
        if key not in kind.model_fields:
            raise UserError(f"{method} has no setting {key!r}. Choose from {', '.join(kind.model_fields)}.")
        if len(values) > 1 and key not in kind.searchable:
            raise UserError(f"{key} takes one value, not {len(values)}.")
    if (count := math.prod(map(len, grid.values()))) > MAX_CANDIDATES:
        raise UserError(f"These settings make {count} combinations, over the limit of {MAX_CANDIDATES}. Give fewer.")
    try:
        return [kind(**dict(zip(grid, values, strict=True))) for values in itertools.product(*grid.values())]
    except ValidationError as error:
        fault = error.errors()[0]
        key = str(fault["loc"][0])
        hint = " Commas separate values; decimals take a point." if len(grid[key]) > 1 else ""
        raise UserError(f"{key} cannot be {fault['input']!r}. {fault['msg']}.{hint}") from error
