"""A sorted folder as CSV, and as MegaDetector's JSON for review tools such as Timelapse."""

import json
from typing import Any

import numpy as np
import pandas as pd

from zslengine.core.table_export import to_csv
from zslengine.pipelines.sorting.sorted_folder import SortedFolder, SortedPhoto
from zslengine.store.guides.guide import NOT_LISTED

_ANIMAL = "1"


def sort_rows(folder: SortedFolder) -> list[dict[str, Any]]:
    return [
        {
            "photo": photo.photo,
            "status": photo.status,
            "species": photo.species,
            "score": _rounded(photo.score),
            "runner_up": photo.runner_up,
            "runner_up_score": _rounded(photo.runner_up_score),
            "unlisted": _rounded(photo.unlisted),
            "named_by": "+".join(folder.named_by(photo)) or None,
            "birds": None if photo.file.error else len(photo.file.birds),
            "error": photo.file.error,
        }
        for photo in folder.photos
    ]


def sort_csv(folder: SortedFolder) -> bytes:
    cells = [{key: "" if value is None else str(value) for key, value in row.items()} for row in sort_rows(folder)]
    return to_csv(pd.DataFrame(cells)).encode(errors="backslashreplace")


def megadetector_json(folder: SortedFolder) -> bytes:
    """Format 1.6. Every bird has a box, and the clearest has the species."""
    used = {name for photo in folder.photos for name in (photo.species, photo.runner_up)}
    ids = {name: str(at) for at, name in enumerate([NOT_LISTED, *folder.guide.names]) if not at or name in used}
    result = {
        "info": {
            "format_version": "1.6",
            "classifier": f"zslengine guide {folder.guide.name}",
        },
        "detection_categories": {_ANIMAL: "animal"},
        "classification_categories": {number: name for name, number in ids.items()},
        "images": [_image(photo, ids) for photo in folder.photos],
    }
    return json.dumps(result, indent=1).encode() + b"\n"


def _image(photo: SortedPhoto, ids: dict[str, str]) -> dict[str, Any]:
    if photo.file.error:
        return {"file": photo.photo, "failure": photo.file.error, "detections": None}
    width, height = photo.file.size
    # A bird that only the user saw has no box, so the whole photo stands for one.
    birds = [] if photo.status == "no bird" else photo.file.birds or [[0, 0, width, height, 1]]
    detections: list[dict[str, Any]] = []
    for *box, score in birds:
        x0, y0, x1, y1 = np.divide(box, [width, height] * 2).clip(0, 1).round(4).tolist()
        bbox = [x0, y0, _rounded(x1 - x0), _rounded(y1 - y0)]
        detections.append({"category": _ANIMAL, "conf": _rounded(score), "bbox": bbox})
    if detections:
        scores = {photo.species: photo.score, photo.runner_up: photo.runner_up_score, NOT_LISTED: photo.unlisted}
        ranked = sorted(((score or 0, name) for name, score in scores.items() if name), key=lambda pair: -pair[0])
        detections[0]["classifications"] = [[ids[name], _rounded(score)] for score, name in ranked]
    return {"file": photo.photo, "width": width, "height": height, "detections": detections}


def _rounded(score: float | None) -> float | None:
    return None if score is None else round(float(score), 4)
