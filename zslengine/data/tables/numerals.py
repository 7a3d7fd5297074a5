"""Numbers as people and spreadsheets write them, with a point or a comma."""

import re
from typing import NamedTuple

FLAGS = {"true": 1.0, "yes": 1.0, "y": 1.0, "false": 0.0, "no": 0.0, "n": 0.0}
_SIGNS = str.maketrans("\u2212\uff0d\uff0e\uff05", "--.%")  # the true minus, and full-width signs
_USUAL = re.compile(r"-?(?:0\.\d+|\d+\.\d{4,})")
_PLAIN = re.compile(r"[-+]?(?:\d+|(?=[.,]?\d)\d*([.,])\d*)(?:e[-+]?\d+)?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([., '\u2019])\d{3}(?:\1\d{3})*(?:(?!\1)([.,])\d+)?")
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


class Numeral(NamedTuple):
    value: float
    mark: str | None = None  # its decimal mark, if it shows one
    doubtful: bool = False  # as in 1,234, where the mark could as well group thousands
    percent: bool = False


def read_numeral(cell: str) -> Numeral | None:
    if _USUAL.fullmatch(cell):  # a table of embeddings has a million of these
        return Numeral(float(cell), ".")
    text = " ".join(cell.translate(_SIGNS).lower().split())
    if text in FLAGS:
        return Numeral(FLAGS[text])
    percent = text.endswith("%")
    text = text.removesuffix("%").rstrip()
    if plain := _PLAIN.fullmatch(text):
        mark, doubtful = plain[1], bool(_EITHER.fullmatch(text))
    elif grouped := _GROUPED.fullmatch(text):
        mark, doubtful = grouped[2] or {".": ",", ",": "."}.get(grouped[1]), False
        text = text.replace(grouped[1], "")
    else:
        return None
    text = text.replace(",", ".")
    # Dividing would round twice, and 12.3% would differ from 0.123.
    value = float(text) if not percent else float(text) / 100 if "e" in text else float(f"{text}e-2")
    return Numeral(value, mark, doubtful, percent)
