"""What the Photo page's two components draw: the parts with their marks and phrases, and the birds to pick from."""

from typing import Any

import numpy as np

from zslengine.charts.grounding import data_uri
from zslengine.charts.style import PART_COLOURS
from zslengine.data.photos import Box, Photo
from zslengine.pipelines.grounding.result import Grounding, shown_marks


def field_guide(photo: Photo, grounding: Grounding, descriptions: dict[str, list[dict[str, Any]]]) -> dict[str, Any]:
    """`descriptions` are judged phrases, by title."""
    parts = [
        {"name": name, "colour": PART_COLOURS[name], "box": part and part["box"], "marks": part and shown_marks(part)}
        for name, part in grounding.report()["parts"].items()
    ]
    texts = [{"title": title, "phrases": phrases} for title, phrases in descriptions.items()]
    return _picture(photo, photo.around(grounding.box)) | {"parts": parts, "descriptions": texts}


def bird_picker(photo: Photo, grounding: Grounding | None, within: Box | None) -> dict[str, Any]:
    birds, chosen = (grounding.birds[:, :4].tolist(), grounding.chosen) if grounding else ([], None)
    return _picture(photo, photo.frame) | {"birds": birds, "chosen": chosen, "within": within}


def _picture(photo: Photo, view: Box) -> dict[str, Any]:
    return {"picture": data_uri(photo.cut(view)), "view": np.asarray(view).tolist()}
