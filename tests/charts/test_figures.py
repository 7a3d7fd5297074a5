import numpy as np
from PIL import Image, ImageColor

from zslengine.birds.anatomy import ANATOMIES
from zslengine.charts.curves import overlaid_curves, seen_unseen_curves, training_curves
from zslengine.charts.parts import TILE, marked_bird
from zslengine.charts.style import PART_COLOURS
from zslengine.charts.terms import term_heatmap
from zslengine.data.photos import Photo


def log(curve, series, *values):
    return [{"curve": curve, "series": series, "step": step, "value": value} for step, value in enumerate(values)]


def test_a_bird_with_six_parts_keeps_each_parts_colour_and_omits_missing_ones():
    anatomy = ANATOMIES["NABirds"]
    parts = np.zeros((6, 5))
    parts[anatomy.parts.index("tail")] = [10, 10, 50, 50, 0.9]
    parts[anatomy.parts.index("head")] = [60, 60, 90, 90, 0.1]
    photo = Photo(Image.new("RGB", (100, 100)), (100, 100))
    tile = marked_bird(photo, anatomy, [0, 0, 100, 100], np.zeros((11, 3)), parts)
    tail = ImageColor.getrgb(PART_COLOURS["tail"])
    assert {colour for _, colour in tile.getcolors()} == {(0, 0, 0), tail}
    assert tile.getpixel((TILE // 10 + 1, TILE // 4)) == tail


def test_a_run_has_one_colour_in_every_figure():
    twins = log("Loss", "without USA", 2, 1) + log("Loss", "with USA", 2, 1)
    figures = overlaid_curves({"a": twins, "b": log("Loss", "all", 3, 2) + log("Objective", "all", 3, 2)})
    without_usa, with_usa, other = (trace.line for trace in figures["Loss"].data)
    assert without_usa.color == with_usa.color != other.color
    assert without_usa.dash != with_usa.dash
    assert figures["Objective"].data[0].line.color == other.color

    curves = {"a": np.empty((0, 2)), "b": np.array([[0, 0.8], [0.4, 0]])}
    line, _ = seen_unseen_curves(curves, {"b": {"ausuc": 0.16, "seen": 60, "unseen": 10}}).data
    assert (line.line.color, list(line.x), list(line.y)) == (other.color, [0, 40], [80, 0])


def test_a_curve_that_touches_zero_is_not_drawn_on_a_log_axis():
    figures = training_curves(log("steep", "all", 1000, 1) + log("ramp", "all", 0, 1))
    assert [figure.layout.yaxis.type for figure in figures.values()] == ["log", None]


def test_terms_stay_text():
    figure = term_heatmap(["head"], ["<b>$x$"], np.ones((1, 1)))
    assert figure.data[0].y == ("&lt;b&gt;&#36;x&#36;",)
