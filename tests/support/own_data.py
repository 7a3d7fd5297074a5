"""A user's own data folder of coloured shapes, which a small model can learn."""

import itertools

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image, ImageDraw

COLOURS = {
    "red": (220, 40, 40),
    "green": (40, 170, 60),
    "blue": (40, 70, 220),
    "yellow": (235, 215, 50),
    "purple": (150, 50, 190),
    "orange": (245, 140, 30),
}
SHAPES = ("circle", "square", "triangle", "cross")
ATTRIBUTES = [*COLOURS, *SHAPES]
SIDE = 64
WIDTH = 16


def own_classes(count=8):
    """Up to 24, in the reader's order. Each colour and each shape occurs in several."""
    pairs = sorted(itertools.product(range(len(COLOURS)), range(len(SHAPES))), key=lambda pair: (max(pair), pair))
    return sorted(f"{list(COLOURS)[colour]}_{SHAPES[shape]}" for colour, shape in pairs[:count])


def own_attributes(names):
    return np.array([[0.75 * (word in name.split("_")) + 0.125 for word in ATTRIBUTES] for name in names])


def unlabelled_classes(count, classes=8, unseen=None):
    """The true class of each unlabelled photo, in order."""
    return list(
        itertools.islice(itertools.cycle(_unseen_names(own_classes(classes), unseen) or own_classes(classes)), count)
    )


def write_own_data(
    folder, *, classes=8, photos=8, attributes=True, articles=False, unseen=None, unlabelled=0, features=None
):
    """`unseen` is a count or a list of names; `features` is "npz" or "parquet", and replaces the photos."""
    names, random = own_classes(classes), np.random.default_rng(0)
    rows = [(f"images/{name}/{at:03}.jpg", name, name) for name in names for at in range(photos)]
    hidden = unlabelled_classes(unlabelled, classes, unseen)
    rows += [(f"unlabelled/{at:03}.jpg", "", name) for at, name in enumerate(hidden)]
    folder.mkdir(parents=True, exist_ok=True)
    if features:
        _write_features(folder, "parquet" if features == "parquet" else "npz", rows, random)
    else:
        for path, _, name in rows:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            draw_shape(name, random).save(folder / path, quality=92)
    if attributes:
        table = [["class", *ATTRIBUTES], *([name, *map(str, own_attributes([name])[0])] for name in names)]
        (folder / "attributes.csv").write_text("".join(",".join(row) + "\n" for row in table))
    if articles:
        (folder / "articles").mkdir()
        for name in names:
            colour, shape = name.split("_")
            text = f"It is a {shape}. Its colour is {colour}. The {colour} {shape} lies on a grey ground.\n"
            (folder / "articles" / f"{name}.txt").write_text(text)
    if unseen:
        (folder / "unseen.txt").write_text("".join(f"{name}\n" for name in _unseen_names(names, unseen)))
    return folder


def draw_shape(name, random):
    colour, shape = name.split("_")
    ground = random.normal(random.uniform(100, 170), 4, (SIDE, SIDE, 3))
    image = Image.fromarray(ground.clip(0, 255).astype(np.uint8))
    (x, y), radius = random.uniform(24, 40, 2), random.uniform(16, 23)
    fill = tuple(int(level) for level in np.clip(random.normal(COLOURS[colour], 8), 0, 255))
    draw = ImageDraw.Draw(image)
    if shape == "circle":
        draw.circle((x, y), radius, fill)
    elif shape == "cross":
        draw.line((x - radius, y, x + radius, y), fill, 10)
        draw.line((x, y - radius, x, y + radius), fill, 10)
    else:
        draw.regular_polygon((x, y, radius), 4 if shape == "square" else 3, fill=fill)
    return image


def _unseen_names(names, unseen):
    """A count is spread over the list, so that an unseen class's colour and shape are also seen."""
    return [*names[::4], *names[2::4], *names[1::2]][:unseen] if isinstance(unseen, int) else list(unseen or [])


def _write_features(folder, kind, rows, random):
    paths, labels, truth = map(list, zip(*rows, strict=True))
    vectors = own_attributes(truth) @ random.normal(size=(len(ATTRIBUTES), WIDTH))
    vectors = (vectors + random.normal(0, 0.15, vectors.shape)).astype(np.float32)
    if kind == "npz":
        np.savez(folder / "features.npz", features=vectors, labels=labels, names=paths)
    else:
        columns = {"name": paths, "label": [label or None for label in labels], "features": list(vectors)}
        pq.write_table(pa.table(columns), folder / "features.parquet")
