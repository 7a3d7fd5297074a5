"""Put the bird together on its paper, with the word "sketch" and, if asked, what the detector found."""

import base64

import numpy as np

from zslengine.birds.anatomy import BIRD
from zslengine.charts.sketch import body, feathers, head
from zslengine.charts.sketch.pen import Axes, curve, disc, group, shape
from zslengine.charts.sketch.plumage import PAPER, FeaturePaint, paints_of
from zslengine.charts.sketch.pose import HEAD_RADIUS, PERCHED, Pose, pose_of
from zslengine.charts.style import PART_COLOURS
from zslengine.data.anatomy import VISIBLE_FROM, is_present

WIDTH, HEIGHT = 500, 400
_MARGIN = 26
_BLURS = "".join(
    f'<filter id="{name}" x="-50%" y="-50%" width="200%" height="200%" color-interpolation-filters="sRGB">'
    f'<feGaussianBlur stdDeviation="{radius}"/></filter>'
    for name, radius in (("wet", 4.5), ("damp", 1.3))
)
# Watercolour lies unevenly, so some of the paper shows through.
_GRAIN = (
    '<filter id="grain" color-interpolation-filters="sRGB">'
    '<feTurbulence type="fractalNoise" baseFrequency=".035" numOctaves="4"/>'
    '<feColorMatrix values="0 0 0 0 1 0 0 0 0 .97 0 0 0 0 .9 .42 0 0 0 -.14"/>'
    '<feComposite operator="atop" in2="SourceGraphic"/></filter>'
)
_LABEL = (
    f'<text x="{WIDTH - 14}" y="{HEIGHT - 14}" text-anchor="end" font-family="Georgia,serif" font-style="italic" '
    'font-size="{size}" fill="#6B6355">sketch</text>'
)


def sketch(
    marks: np.ndarray,
    keypoints: np.ndarray | None = None,
    *,
    parts: np.ndarray | None = None,
    only: str | None = None,
    large: bool = False,
) -> str:
    """An SVG of the bird with these (marks,) probabilities. Without (keypoints, 3) it perches in profile.

    `parts` are (parts, 5) boxes in the keypoints' coordinates, to draw over it: all of them, or `only` one.
    """
    pose, paints = PERCHED if keypoints is None else pose_of(keypoints), paints_of(marks)
    bird, extent = _bird(pose, paints)
    boxes = {}
    if keypoints is not None and parts is not None and pose is not PERCHED:
        found = zip(BIRD.parts, parts, strict=True)
        boxes = {name: box[:4] * pose.scale for name, box in found if is_present(box) and only in (None, name)}
    points = np.array(extent + [complex(*corner) for box in boxes.values() for corner in box.reshape(2, 2)])
    low, high = (complex(edge(points.real), edge(points.imag)) for edge in (np.min, np.max))
    zoom = min((WIDTH - 2 * _MARGIN) / (high - low).real, (HEIGHT - 2 * _MARGIN) / (high - low).imag)
    shift = complex(WIDTH, HEIGHT) / 2 - zoom * (low + high) / 2
    over = "" if keypoints is None else _detections(boxes, keypoints * [pose.scale, pose.scale, 1], zoom, large=large)
    placing = f'transform="translate({shift.real:.1f} {shift.imag:.1f}) scale({zoom:.3f})"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}" height="{HEIGHT}">'
        f'{_BLURS}{_GRAIN}<rect width="{WIDTH}" height="{HEIGHT}" fill="{PAPER}"/>'
        + group(f'{placing} stroke-linecap="round" stroke-linejoin="round"', group('filter="url(#grain)"', bird), over)
        + _LABEL.format(size=20 if large else 40)
        + "</svg>"
    )


def svg_url(svg: str) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()


def _bird(pose: Pose, paints: dict[str, FeaturePaint]) -> tuple[str, list[complex]]:
    """Its shapes from back to front, and points that the picture must include."""
    contour, crest = body.outline(pose), head.crest(pose.head, paints)
    path, wings = curve(contour), feathers.wing_axes(pose)
    *far, near = (feathers.wing(axes, pose, paints["wing"]) for axes in wings)
    if pose.wings and (pose.frontal or _hides_head(wings[-1], pose)):
        far, near = [*far, near], ""
    plumage = body.washes(pose, paints), body.markings(pose, paints), head.crown(pose.head, paints)
    is_painted = paints["belly"].colour and paints["breast"].colour
    shapes = [
        f'<clipPath id="bird"><path d="{path}"/></clipPath>',
        *far,
        body.legs(pose, paints["leg"]),
        feathers.tail(pose, paints["tail"]),
        shape(path, PAPER),
        group('clip-path="url(#bird)"', *plumage, body.shading(path) if is_painted else ""),
        shape(path, stroke="#3B332B", width=1.2, opacity=0.55),
        shape(curve(crest), paints["crown"].ground, paints["crown"].outline) if crest else "",
        near,
        body.surface(pose) if pose.swimming else "",
        head.bill(pose.head, paints["bill"]),
        head.eye(pose.head, paints),
    ]
    extent = [head.bill_tip(pose.head, paints["bill"]), *crest]
    if pose.portrait:
        return "".join(shapes), extent + [pose.head.origin + corner for corner in (-75 - 50j, 75 + 90j)]
    extent += [feathers.wing_tip(axes, pose, paints["wing"]) for axes in wings]
    extent += [
        *contour,
        *feathers.tail_tips(pose, paints["tail"]),
        *(foot + 12j for foot in pose.feet),
    ]
    return "".join(shapes), extent


def _hides_head(wing: Axes, pose: Pose) -> bool:
    return any(abs(wing(along + 25j) - pose.head.origin) < HEAD_RADIUS for along in range(60, 300, 30))


def _detections(boxes: dict[str, np.ndarray], keypoints: np.ndarray, zoom: float, *, large: bool) -> str:
    shapes, pen = [], (2 if large else 4) / zoom
    for name, (x0, y0, x1, y1) in boxes.items():
        shapes.append(shape(f"M{x0:.1f} {y0:.1f}H{x1:.1f}V{y1:.1f}H{x0:.1f}Z", stroke=PART_COLOURS[name], width=pen))
        own = keypoints[BIRD.part_keypoints[name]]
        shapes += [disc(complex(x, y), 2 * pen, PART_COLOURS[name], "#FFFFFF") for x, y, p in own if p >= VISIBLE_FROM]
    return "".join(shapes)
