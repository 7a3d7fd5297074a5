"""Wings and tail, as rows of overlapping feathers."""

from typing import NamedTuple

import numpy as np

from zslengine.charts.sketch.pen import Axes, along, curve, group, shape, turn, unit, vane
from zslengine.charts.sketch.plumage import FeaturePaint, mixed
from zslengine.charts.sketch.pose import SHOULDER, TAIL_BASE, Pose


class FeatherRow(NamedTuple):
    bases: tuple[complex, ...]
    tips: tuple[complex, ...]
    feathers: int
    width: float


# Primaries, secondaries, greater coverts and median coverts; then the shoulder, which covers their bases.
_FOLDED = (
    FeatherRow((22 + 22j, -6j), (-138 - 2j, -122 - 8j, -98 - 14j), 5, 15),
    FeatherRow((16 + 20j, 4 - 8j, 8 - 32j), (-58 + 20j, -80 + 4j, -88 - 14j, -52 - 32j), 7, 15),
    FeatherRow((42 + 14j, 26 - 32j), (-4 + 29j, -22 + 6j, -22 - 30j), 7, 13),
    FeatherRow((52 + 6j, 38 - 32j), (22 + 25j, 6 + 2j, 4 - 32j), 7, 12),
)
_FOLDED_SHOULDER = (64 - 14j, 58 + 14j, 36 + 26j, 24 + 2j, 10 - 24j, -8 - 40j, 40 - 44j)
# A spread wing is 300 long in x, and its feathers trail towards y.
_SPREAD = (
    FeatherRow((170 - 20j, 125 + 4j), (305 + 18j, 275 + 46j, 222 + 68j, 160 + 78j), 9, 21),
    FeatherRow((130 + 2j, 6 + 14j), (148 + 78j, 76 + 86j, 4 + 84j), 9, 22),
    FeatherRow((165 - 22j, 100 - 8j, 4 + 6j), (228 - 4j, 168 + 34j, 84 + 48j, 2 + 52j), 13, 18),
    FeatherRow((150 - 22j, 80 - 14j, 4 - 2j), (188 - 12j, 136 + 14j, 68 + 24j, 2 + 30j), 13, 15),
)
_SPREAD_SHOULDER = (-14 - 8j, 50 - 14j, 125 - 36j, 196 - 22j, 130 - 2j, 60 + 8j, -16 + 26j)
_WING_REACH = {"rounded": 0.9, "broad": 0.9, "pointed": 1.12, "tapered": 1.12, "long": 1.25}
# The lengths of the outer, middle and central feathers, and the degrees from the centre to the edge.
_TAILS = {
    "forked": ((1.2, 0.8, 0.58), 11), "notched": ((1, 0.97, 0.88), 7), "squared": ((1, 1, 1), 7),
    "rounded": ((0.84, 0.96, 1), 10), "fan-shaped": ((0.92, 0.98, 1), 24), "pointed": ((0.62, 0.82, 1.06), 6),
}  # fmt: skip


def wing_axes(pose: Pose) -> list[Axes]:
    """The far wing first, where it shows."""
    body = pose.body
    if pose.wings:
        spans = [tip - body(SHOULDER) for tip in pose.wings]
        chords = [unit(span * 1j) * np.sign((span * 1j / -body.forward).real) for span in spans]
        return [
            Axes(body(SHOULDER), span / 300, unit(chord - body.forward))
            for span, chord in zip(spans, chords, strict=True)
        ]
    if pose.frontal:
        return [
            Axes(body(side * 40j), body(0.9 + side * 0.08j) - body.origin, side * body.down * 0.6) for side in (1, -1)
        ]
    return [body]


def wing_tip(axes: Axes, pose: Pose, paint: FeaturePaint) -> complex:
    return axes(_SPREAD[0].tips[0] if pose.wings else _FOLDED[0].tips[0] * _WING_REACH.get(paint.shape, 1))


def wing(axes: Axes, pose: Pose, paint: FeaturePaint) -> str:
    rows, shoulder = (_SPREAD, _SPREAD_SHOULDER) if pose.wings else (_FOLDED, _FOLDED_SHOULDER)
    reach = 1 if pose.wings else _WING_REACH.get(paint.shape, 1)
    is_mixed = paint.pattern == "multi-coloured" or (paint.second and not paint.pattern)
    accent, shapes = paint.marking(pale=True), []
    for level, row in enumerate(rows):
        fill = paint.shaded((0.26, 0.12, 0.05, 0)[level])
        if is_mixed and level == 2 and paint.second:
            fill = mixed(fill, paint.second, 0.3)
        edge = mixed(fill, accent, 0.6) if (is_mixed or paint.pattern == "striped") and level == 1 else paint.line
        trim = []
        for base, end in zip(along(row.bases, row.feathers), along(row.tips, row.feathers), strict=True):
            tip = end * (1 if level else reach)
            bow = 0 if pose.wings else -abs(tip - base) / 22
            points = vane(base, tip, row.width, bow, taper=0.8 if level else 0.35)
            shapes.append(shape(curve(map(axes, points), closed=True), fill, edge, 0.9))
            back = unit(base - tip)
            if level > 1 and (paint.pattern == "striped" or (is_mixed and level == 2)):
                trim.append(curve([axes(tip + back * (5 + 3j)), axes(tip + back * 1), axes(tip + back * (5 - 3j))]))
            elif paint.pattern == "spotted":
                trim += [
                    curve([axes(tip + back * at), axes(tip + back * (at + 1))])
                    for at in ((6, 26) if level < 2 else (6,))
                ]
        # A mixed wing with no second colour gets only a faint bar.
        strength = 0.35 if is_mixed and not paint.second else 1
        bar = paint.second if is_mixed and paint.second else accent
        shapes += [shape("".join(trim), stroke=bar, width=5, opacity=strength)] if trim else []
    patch = shape(curve(map(axes, shoulder), closed=True), paint.ground)
    edge = shape(curve(map(axes, shoulder[:4] if pose.wings else shoulder[:3])), stroke=paint.line, opacity=0.7)
    return (
        "".join(shapes) + group('filter="url(#damp)"', patch) + edge + ("" if pose.wings else _scapulars(axes, paint))
    )


def _scapulars(axes: Axes, paint: FeaturePaint) -> str:
    tips = along((38 + 14j, 30 - 8j, 16 - 32j), 5) + along((50 + 4j, 44 - 12j, 34 - 31j), 4)
    path = "".join(curve(axes(tip + offset) for offset in (7 - 4j, -5, 7 + 4j)) for tip in tips)
    return shape(path, stroke=paint.line, width=0.8, opacity=0.55)


def tail_tips(pose: Pose, paint: FeaturePaint) -> list[complex]:
    """Of its edges and its centre."""
    (outer, _, central), fan = _TAILS[paint.shape or "squared"]
    reaches = [outer * turn(side * fan * (1.7 if pose.wings else 0.8)) for side in (-1, 1)] + [central]
    return [pose.body(TAIL_BASE) + pose.tail * reach * 1.08 for reach in reaches]


def tail(pose: Pose, paint: FeaturePaint) -> str:
    lengths, fan = _TAILS[paint.shape or "squared"]
    root, shapes = pose.body(TAIL_BASE) - unit(pose.tail) * 22, []
    full = pose.tail + unit(pose.tail) * 22
    for place in (-3, 3, -2, 2, -1, 1, 0):
        side = unit(full) * 1j * place * 2.2
        length = np.interp(abs(place), (0, 1.5, 3), lengths[::-1])
        tip = root + side + full * length * turn(place / 3 * fan * (1.7 if pose.wings else 0.8))
        is_trimmed = abs(place) == 3 and paint.second and paint.pattern in ("multi-coloured", "")
        fill = paint.second if is_trimmed else paint.shaded(0.06 * abs(place))
        taper = 0.3 if paint.shape in ("forked", "pointed") else 1
        shapes.append(shape(curve(vane(root + side, tip, 13, taper=taper), closed=True), fill, paint.line, 0.9))
        if paint.pattern in ("striped", "spotted"):
            half = unit(tip - root) * (4j if paint.pattern == "striped" else 0.5)
            bars = "".join(curve([at - half, at + half]) for at in along([root + side, tip], 9)[3:-1])
            shapes.append(shape(bars, stroke=paint.marking(), width=3.4, opacity=0.7))
    return "".join(shapes)
