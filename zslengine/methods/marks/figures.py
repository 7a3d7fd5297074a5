"""How well named field marks agree with the class attribute table, and whether they follow a recoloured part."""

from typing import Any

import numpy as np

from zslengine.birds.anatomy import ALL_PARTS
from zslengine.birds.marks.vocabulary import COLOURS, MARKS, TRAITS, agreeing, colour_trait, named_marks
from zslengine.core.metrics import percent

PART_COLOURS = [colour_trait(part) for part in ALL_PARTS]
CALIBRATION_BINS = 10
_UNSCORED = np.array([mark.value in ("pink", "purple") for mark in MARKS])


def colour_figures(probabilities: np.ndarray, support: np.ndarray) -> dict[str, float | None]:
    """Agreement and contrast over the seven parts, in percent. `support` has each photo's class's row."""
    agrees, named = agreeing(np.where(_UNSCORED, 0, support)), named_marks(probabilities)[:, PART_COLOURS]
    visible, right = named >= 0, np.take_along_axis(agrees, named, axis=1)
    allowed = np.stack([agrees[:, TRAITS[trait].columns] for trait in PART_COLOURS], axis=1)
    first, second = np.triu_indices(len(PART_COLOURS), 1)
    contrasting = visible[:, first] & visible[:, second] & ~(allowed[:, first] & allowed[:, second]).any(axis=2)
    return {
        "colour_agreement": percent(right[visible]),
        "colour_contrast": percent((right[:, first] & right[:, second])[contrasting]),
    }


def mark_figures(probabilities: np.ndarray, support: np.ndarray, training_support: np.ndarray) -> dict[str, Any]:
    """Every figure for test photos, beside that of always naming the mark that agrees most often in training."""
    named, agrees = named_marks(probabilities), agreeing(support)
    visible, right = named >= 0, np.take_along_axis(agrees, named, axis=1)
    confidence = np.take_along_axis(probabilities, named, axis=1)
    in_sight = np.repeat(visible, [len(trait.values) for trait in TRAITS], axis=1)
    commonest = in_sight * agreeing(training_support).mean(axis=0)
    commonest_right = np.take_along_axis(agrees, named_marks(commonest), axis=1)

    def figures_of(traits: list[bool]) -> dict[str, float | None]:
        counted = visible & traits
        return {
            "agreement": percent(right[counted]),
            "commonest": percent(commonest_right[counted]),
            "calibration_error": calibration_error(confidence[counted], right[counted]),
        }

    kinds = dict.fromkeys(trait.kind for trait in TRAITS)
    return colour_figures(probabilities, support) | {
        "commonest_colour": colour_figures(commonest, support),
        "calibration_error": calibration_error(confidence[visible], right[visible]),
        "by_kind": {kind: figures_of([trait.kind == kind for trait in TRAITS]) for kind in kinds},
        "by_trait": {f"{one.feature} {one.kind}": figures_of([trait == one for trait in TRAITS]) for one in TRAITS},
        "test_photos": len(probabilities),
    }


def calibration_error(confidence: np.ndarray, right: np.ndarray) -> float | None:
    """The expected gap between confidence and agreement, in points, over bins of equal width (Guo et al.)."""
    if not len(confidence):
        return None
    bins = (confidence * CALIBRATION_BINS).astype(int).clip(max=CALIBRATION_BINS - 1)
    return 100 * float(np.abs(np.bincount(bins, confidence - right)).sum() / len(confidence))


def recolouring_figures(
    before: np.ndarray, after: np.ndarray, parts: np.ndarray, colours: np.ndarray
) -> dict[str, Any]:
    """From the probabilities before and after each photo's part (a place in ALL_PARTS) took a colour (one in COLOURS).

    A mark that disappears counts against both rates.
    """
    old, new = (named_marks(probabilities)[:, PART_COLOURS] for probabilities in (before, after))
    recoloured = parts[:, None] == np.arange(len(ALL_PARTS))
    wanted = np.array([TRAITS[trait].columns.start for trait in PART_COLOURS])[parts] + colours
    followed = new[recoloured] == wanted
    return {
        "recoloured_changed": percent(((new != old) & (new >= 0))[recoloured]),
        "recoloured_followed": percent(followed),
        "others_stayed": percent((new == old)[~recoloured & (old >= 0)]),
        "followed_by_colour": {COLOURS[colour]: percent(followed[colours == colour]) for colour in np.unique(colours)},
        "recoloured_photos": len(parts),
    }
