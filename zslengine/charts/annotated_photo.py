"""A photo's grounding as one picture: its part boxes, and beside them the species and the field marks."""

import io
import textwrap
import unicodedata
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from zslengine.charts.style import INK, PART_COLOURS
from zslengine.data.photos import Photo
from zslengine.pipelines.grounding.result import WEB_TRAINED, shown_marks, warning

PHOTO_SIDE = 1200
LEGEND_WIDTH = 760
MARGIN = 36
LINE = 38
LINE_CHARACTERS = 46


def boxed_bird(photo: Photo, report: dict[str, Any]) -> Image.Image:
    view = photo.around(report["bird"]["box"])
    bird = ImageOps.contain(photo.cut(view), (PHOTO_SIDE, PHOTO_SIDE), Image.Resampling.LANCZOS)
    draw, scale = ImageDraw.Draw(bird), bird.width / (view[2] - view[0])
    for name, part in report["parts"].items():
        if part:
            box = (np.subtract(part["box"], np.tile(view[:2], 2)) * scale).tolist()
            draw.rectangle(box, outline=PART_COLOURS[name], width=6)
    return bird


def annotated_png(photo: Photo, report: dict[str, Any]) -> bytes:
    bird = boxed_bird(photo, report)
    parts = {name: part for name, part in report["parts"].items() if part}
    entries = [(None, _without_accents(line)) for line in _heading(report)] + [
        (PART_COLOURS[name], f"{name}: {', '.join(mark['phrase'] for mark in shown_marks(part)) or 'no clear mark'}")
        for name, part in parts.items()
    ]
    wrapped = [textwrap.wrap(text, LINE_CHARACTERS) for _, text in entries]
    tops = MARGIN + LINE * np.cumsum([0, *(len(lines) + 0.5 for lines in wrapped)])

    canvas = Image.new("RGB", (bird.width + LEGEND_WIDTH, max(bird.height, round(tops[-1]) + MARGIN)), "white")
    canvas.paste(bird)
    draw, font = ImageDraw.Draw(canvas), ImageFont.load_default(28)
    left = bird.width + MARGIN
    for (colour, _), lines, top in zip(entries, wrapped, tops, strict=False):
        if colour:
            draw.rectangle((left, top + 4, left + 24, top + 28), fill=colour)
        for number, line in enumerate(lines):
            draw.text((left + (40 if colour else 0), top + number * LINE), line, fill=INK, font=font)
    png = io.BytesIO()
    canvas.save(png, "PNG")
    return png.getvalue()


def _heading(report: dict[str, Any]) -> list[str]:
    if report["unfamiliar"]:
        return [warning(report)]
    best, doubt = report["species"][0], "Perhaps " if report["status"] == "doubtful" else ""
    lines = [f"{doubt}{best['name']} ({min(best['score'], 0.99):.0%})"]
    if report["evidence"] is not None:
        by = f", by {' and '.join(report['named_by'])}" if report["named_by"] else ""
        lines.append(f"From the guide {report['guide']}{by}.")
        lines += [WEB_TRAINED] if "names" in report["evidence"] else []
    return lines


def _without_accents(text: str) -> str:
    """Pillow's own font would draw a box for an accented letter."""
    return "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
