"""The constants that `python -m benchmarks.guides.fit` fitted."""

from functools import cache

from pydantic import BaseModel

from zslengine.core.workspace import bundled
from zslengine.guides.ranking import Refinement

CONSTANTS_FILE = bundled("assets") / "calibration" / "guides.json"


class Fusion(BaseModel):
    weights: dict[str, dict[str, float]]
    links: list[float]


class Constants(BaseModel):
    image_text_model: str
    with_that_model: Fusion
    with_any_model: Fusion  # or with none
    refinement: dict[str, Refinement]  # by the guide's leading kind of evidence


@cache
def constants() -> Constants:
    return Constants.model_validate_json(CONSTANTS_FILE.read_bytes())
