"""How well keypoints are found."""

from typing import Any

import numpy as np

from zslengine.core.metrics import keypoint_hits, percent
from zslengine.data.anatomy import Anatomy


def keypoint_figures(anatomy: Anatomy, found: np.ndarray, annotated: np.ndarray, birds: np.ndarray) -> dict[str, Any]:
    """PCK over the visible keypoints, overall and for each part's own. All positions are in pixels."""
    hits, visible = keypoint_hits(found, annotated, birds), annotated[..., 2] > 0
    by_part = {part: percent(hits[:, own][visible[:, own]]) for part, own in anatomy.part_keypoints.items()}
    return {"pck": percent(hits[visible]), "pck_by_part": by_part, "test_photos": len(found)}
