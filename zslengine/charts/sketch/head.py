"""The crown, the pattern of the face, the eye and the bill, in the axes of a head that faces right."""

from typing import NamedTuple

from zslengine.charts.sketch.pen import Axes, curve, disc, group, shape, vane
from zslengine.charts.sketch.plumage import PAPER, PENCIL, SEPIA, FeaturePaint, mixed

_MOST_PATTERNS = 2
_EYE = 13 - 7j
_CROWN = (56 - 4j, 34 - 6j, 14 - 17j, -14 - 14j, -48 - 6j, -56 - 50j, 50 - 62j)
_CAP = (56 - 2j, 34 - 2j, 12 - 3j, -16 - 4j, -50 + 4j, -56 - 50j, 50 - 62j)
_CREST = (30 - 26j, 14 - 44j, -12 - 58j, -42 - 68j, -42 - 68j, -30 - 54j, -30 - 54j, -48 - 54j, -48 - 54j, -35 - 42j,
          -35 - 42j, -48 - 37j, -48 - 37j, -35 - 26j, -35 - 12j)  # fmt: skip
# Each stripe's two ends, its width, and whether it is paler than the head.
_BROW, _EYELINE = (38 - 13j, -30 - 12j, 6.5, True), (42 - 3j, -30 - 3j, 6, False)
_STRIPES: dict[str, list[tuple[complex, complex, float, bool]]] = {
    "eyebrow": [_BROW],
    "eyeline": [_EYELINE],
    "malar": [(36 + 8j, -2 + 30j, 7, False)],
    "masked": [(46 - 4j, -20 + 2j, 22, False)],
    "striped": [(34 - 22j, -30 - 23j, 6, False), _BROW, _EYELINE],
    "unique": [_BROW, (30 + 4j, -24 + 12j, 15, False)],
}
_SPOTS = (22 - 24j, 8 - 29j, -6 - 22j, -18 - 27j, -26 - 12j, -12 - 8j, -22 + 4j, -6 + 8j, 8 + 13j, -14 + 18j)


class Bill(NamedTuple):
    length: float
    depth: float
    arch: float = 0.5  # its depth two thirds of the way along, as a share of that at the base
    droop: float = 1
    hook: float = 0


_BILLS = {
    "all-purpose": Bill(29, 14),
    "cone": Bill(24, 24, 0.55, 2),
    "dagger": Bill(54, 16),
    "needle": Bill(82, 7, 0.5, 5),
    "curved": Bill(56, 12, 0.6, 20),
    "hooked": Bill(23, 23, 0.95, 3, 10),
    "hooked seabird": Bill(52, 16, 0.7, 2, 5),
    "spatulate": Bill(46, 23, 0.5, 9, 3),
    "specialised": Bill(46, 25, 0.8, 5, 2),
}


def bill_tip(head: Axes, paint: FeaturePaint) -> complex:
    form = _BILLS[paint.shape or "all-purpose"]
    return head(complex(41 + form.length, form.droop))


def crown(head: Axes, paints: dict[str, FeaturePaint]) -> str:
    """To be clipped by the outline."""
    patterns, top = paints["head"].patterns[:_MOST_PATTERNS], paints["crown"]
    cap = shape(curve(map(head, _CAP if "capped" in patterns else _CROWN), closed=True), top.ground)
    face = paints["nape"] if paints["nape"].colour else top
    shapes = [cap]
    for start, end, width, pale in dict.fromkeys(each for name in patterns for each in _STRIPES.get(name, [])):
        stripe = curve(map(head, vane(start, end, width, bow=7 if start.imag < 0 else -2, taper=0.4)), closed=True)
        shapes.append(shape(stripe, _tone(face, pale=pale), opacity=0.9))
    if "spotted" in patterns:
        path = "".join(curve([head(spot), head(spot - 2)]) for spot in _SPOTS)
        shapes.append(shape(path, stroke=face.marking(), width=3.5, opacity=0.8))
    return group('filter="url(#damp)"', *shapes)


def _tone(face: FeaturePaint, *, pale: bool) -> str:
    """No mark gives a stripe's colour, so it is a tone of the head's."""
    return mixed(face.colour, "#FFFFFF" if pale else SEPIA, 0.78) if face.colour else PENCIL


def crest(head: Axes, paints: dict[str, FeaturePaint]) -> list[complex]:
    return [head(point) for point in _CREST] if "crested" in paints["head"].patterns[:_MOST_PATTERNS] else []


def eye(head: Axes, paints: dict[str, FeaturePaint]) -> str:
    centre, size, iris = head(_EYE), abs(head.forward), paints["eye"]
    has_ring = "eyering" in paints["head"].patterns[:_MOST_PATTERNS]
    rim = mixed(paints["nape"].ground, "#FFFFFF", 0.85 if has_ring else 0.35)
    return (
        disc(centre, size * (8.2 if has_ring else 6.4), rim, "none" if iris.colour or not has_ring else PENCIL)
        + disc(centre, size * 5.3, iris.shaded(0.2), iris.outline)
        + disc(centre, size * (3.1 if iris.colour else 4.5), SEPIA if iris.colour else mixed(PENCIL, SEPIA, 0.6))
        + disc(centre + size * (1.4 - 1.9j), size * 1.4, "#FFFFFF" if iris.colour else PAPER)
    )


def bill(head: Axes, paint: FeaturePaint) -> str:
    length, depth, arch, droop, hook = _BILLS[paint.shape or "all-purpose"]
    gape, tip = 30 + 3j, complex(41 + length, droop + 1)
    bend = complex(41 + length * 0.62, droop * (0.55 if hook else 0.15) + 1)
    top, bottom = complex(42 - depth / 4, -depth * 0.56), complex(41 - depth / 4, 2 + depth * 0.44)
    point = tip + hook * 1j
    ridge = [bend - 1j * depth * 0.6 * arch] + ([tip + 1 - 1j * depth * 0.3] if hook else [])
    upper = [gape, 37 - 2j, top, top, *ridge, point, point, *([tip - 4] if hook else []), bend, gape]
    end = tip - 3 - 0.3 * hook + 0.2j * hook
    lower = [gape, bottom, bottom, bend + 1j * depth * 0.42 * max(arch, 0.5), end, end, bend - 1j, gape]
    shine = curve(map(head, (top + 5 + 3.5j, ridge[0] + 3j - length * 0.2)))
    return (
        shape(curve(map(head, lower)), paint.shaded(0.14), paint.outline)
        + shape(curve(map(head, upper)), paint.ground, paint.line)
        + shape(shine, stroke="#FFFFFF", width=1.6, opacity=0.3)
    )
