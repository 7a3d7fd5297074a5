"""Fit a jointed bird to keypoints. Each joint has limits, so wrong or missing keypoints still give a bird."""

from dataclasses import dataclass

import numpy as np

from zslengine.birds.anatomy import BIRD
from zslengine.charts.sketch.pen import Axes, limited, turn, unit
from zslengine.data.anatomy import VISIBLE_FROM

# Lengths are in the sketch's units, in which the body is 200 long. In its own axes, it faces right about the origin.
HEAD_RADIUS = 40
CHEST, TAIL_BASE, SHOULDER, HIP = 28 + 0j, -98 - 4j, 42 - 16j, -14 + 34j
_HEAD = 88 - 48j
# Where each keypoint lies on a bird at rest, and its weight in the fit.
_AT_REST = {
    "back": (2 - 46j, 1), "belly": (8 + 48j, 1), "breast": (68 + 20j, 1), "tail": (-165 - 2j, 0.6),
    "nape": (50 - 56j, 0.6), "throat": (104 - 12j, 0.6), "crown": (92 - 80j, 0.3),
}  # fmt: skip
_ON_HEAD = ("crown", "forehead", "nape", "throat", "left eye", "right eye")
_SPREAD_FROM = 88  # a wing's distance from the spine


@dataclass(frozen=True)
class Pose:
    body: Axes
    head: Axes
    tail: complex  # from its base to its tip
    feet: tuple[complex, ...] = ()
    wings: tuple[complex, ...] = ()  # the tips of spread wings, the far one first
    frontal: bool = False  # seen from the belly's side
    swimming: bool = False  # or sitting: neither belly nor legs are in view
    portrait: bool = False  # only the head is in view
    scale: float = 1  # of the keypoints' coordinates


def _axes(origin: complex, forward: complex, hand: int) -> Axes:
    return Axes(origin, forward, forward * 1j * hand)


_PERCHED = _axes(0, turn(-27), 1)
PERCHED = Pose(_PERCHED, _axes(_PERCHED(_HEAD), turn(-4), 1), -112 * turn(-22), feet=(30 + 100j, -2 + 104j))


def pose_of(keypoints: np.ndarray) -> Pose:
    """From (keypoints, 3) positions in square pixels, and visibilities."""
    seen = {name: complex(x, y) for name, (x, y, p) in zip(BIRD.keypoints, keypoints, strict=True) if p >= VISIBLE_FROM}
    is_portrait = not seen.keys() & {"back", "belly", "tail", "left wing", "right wing", "left leg", "right leg"}
    if (fit := _fit_body(seen)) is None:
        return PERCHED
    body, scale = fit
    points = {name: point * scale for name, point in seen.items()}
    legs = [points[name] for name in ("left leg", "right leg") if name in points]
    wings = [body.inverse(points[name]) for name in ("left wing", "right wing") if name in points]
    spread = _spread_wings(body, wings)
    tail = body.inverse(points["tail"]) - TAIL_BASE if "tail" in points else -70
    is_swimming = abs(body.forward.imag) < 0.45 and not (legs or spread or is_portrait or "belly" in points)
    if is_swimming:
        ahead = 1 if body.forward.real > 0 else -1
        body, tail = _axes(body.origin, ahead, ahead), -40 * turn(14)
    return Pose(
        body,
        _fit_head(body, points, raised=is_swimming or is_portrait),
        body(-limited(-1.45 * tail, (-18, 45), (58, 180))) - body.origin,
        feet=() if spread or is_swimming else _feet(body, legs or [body(HIP + 60j)]),
        wings=spread,
        frontal="back" not in points and "belly" in points and bool(spread or len(wings) != 1),
        swimming=is_swimming,
        portrait=is_portrait,
        scale=scale,
    )


def _fit_body(seen: dict[str, complex]) -> tuple[Axes, float] | None:
    """The similarity, mirrored or not, that best lays the bird at rest on the keypoints."""
    names = [name for name in _AT_REST if name in seen]
    if len({seen[name] for name in names}) < 3:
        return None
    found = np.array([seen[name] for name in names])
    rest, weights = (np.array(column) for column in zip(*(_AT_REST[name] for name in names), strict=True))
    centre, fits = np.average(found, weights=weights), []
    for hand, model in ((1, rest), (-1, rest.conj())):
        middle = np.average(model, weights=weights)
        spreads = [np.sqrt(weights @ abs(own) ** 2) for own in (model - middle, found - centre)]
        match = weights @ ((found - centre) * (model - middle).conj()) / np.prod(spreads)
        scale, forward = float(spreads[0] / spreads[1]), unit(complex(match))
        body = _axes(complex(centre * scale - middle * forward), forward, hand)
        # Few birds lie on their backs.
        fits.append((abs(match) + 0.06 * body.down.imag, body, scale))
    return max(fits, key=lambda fit: fit[0])[1:]


def _fit_head(body: Axes, points: dict[str, complex], *, raised: bool) -> Axes:
    own = [points[name] for name in _ON_HEAD if name in points]
    middle = complex(np.mean(own)) if len(own) > 2 else body(_HEAD)
    limits = ((-85, -48), (92, 135)) if raised else ((-80, -4), (74, 115))
    centre = body(CHEST + limited(body.inverse(middle) - CHEST, *limits))
    size = abs(points["crown"] - points["throat"]) / 64 if {"crown", "throat"} <= points.keys() else 1
    gaze = points["beak"] - middle if "beak" in points else body.forward
    # A head that faces the camera is drawn in profile, level.
    hand = 1 if gaze.real >= 0 else -1
    neck = unit(centre - body(CHEST))
    gaze = neck * limited((gaze + 14 * hand) / neck, (-112, 112))
    return _axes(centre, gaze * float(np.clip(size, 0.8, 1.05)), 1 if gaze.real >= 0 else -1)


def _spread_wings(body: Axes, wings: list[complex]) -> tuple[complex, ...]:
    """A wing's keypoint is at about its middle."""
    spans = [1.8 * (wing - SHOULDER) for wing in wings if abs(wing.imag) > _SPREAD_FROM or abs(wing) > 170]
    spans = [limited(span, (65, 140) if span.imag > 0 else (-140, -65), (190, 430)) for span in sorted(spans, key=abs)]
    if len(spans) == 1:
        spans.insert(0, spans[0] * 0.8 * turn(-20 if spans[0].imag > 0 else 20))
    return tuple(body(SHOULDER + span) for span in spans)


def _feet(body: Axes, legs: list[complex]) -> tuple[complex, ...]:
    """A pair, between straight down and straight out from the belly."""
    hip, down = body(HIP), unit(body.down + 1.3j)
    reach = down * limited((complex(np.mean(legs)) - hip) / down, (-28, 28), (58, 84))
    stride = float(np.clip(abs(legs[0] - legs[-1]), 28, 46)) / 2 * down * 1j
    return hip + reach + stride, hip + reach - stride
