import tomllib

import numpy as np
import pytest
from PIL import ImageColor

from zslengine.charts.style import ACCENT, GREY, RUN_COLOURS
from zslengine.core.workspace import bundled

THEMES = tomllib.loads((bundled("assets") / "theme.toml").read_text())["theme"]


def contrast(*colours):
    """The ratio that WCAG 2 defines. It asks 3 of graphics and 4.5 of text."""
    channels = np.array([ImageColor.getrgb(colour) for colour in colours]) / 255
    linear = np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
    luminances = linear @ [0.2126, 0.7152, 0.0722] + 0.05
    return luminances.max() / luminances.min()


@pytest.mark.parametrize("name", ["light", "dark"])
def test_lines_and_text_stand_out_from_the_page(name):
    theme = THEMES[name]
    assert [colour for colour in (ACCENT, GREY, *RUN_COLOURS) if contrast(colour, theme["backgroundColor"]) < 3] == []
    assert contrast(theme["primaryColor"], theme["backgroundColor"]) >= 4.5
    assert contrast(theme["textColor"], theme["secondaryBackgroundColor"]) >= 4.5
    assert contrast(theme["textColor"], ACCENT) >= 3  # figures in a heatmap's strongest cells
