"""Colours and text rules that all figures share."""

import html

from zslengine.birds.anatomy import ALL_PARTS

# Okabe and Ito's colour-blind-safe palette.
PART_COLOURS = dict(
    zip(ALL_PARTS, ("#D55E00", "#0072B2", "#F0E442", "#E69F00", "#CC79A7", "#009E73", "#56B4E9"), strict=True)
)
INK = "#1F2933"  # only on a light fill of the figure's own, such as a label's

# The server is not told when a viewer switches theme, so these are middle tones that show on light and dark alike.
ACCENT = "#0E8F9A"
GREY = "#848F9B"
SHADES = [[0, "rgba(14,143,154,0.05)"], [0.25, "rgba(14,143,154,0.45)"], [1, "rgba(14,143,154,1)"]]
RUN_COLOURS = (ACCENT, "#D55E00", "#9068CC", "#B8860B", "#3F7FE0", "#CC6699", "#6B8E23", GREY)


def plain(text: str) -> str:
    """Plotly reads some HTML in its labels, and LaTeX between dollar signs."""
    return html.escape(text, quote=False).replace("$", "&#36;")
