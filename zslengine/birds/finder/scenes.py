"""Pictures that a bird data set lacks, made from those that it has: heads, distant birds, pairs and empty places."""

from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from zslengine.data.photos import Photo

CANVAS = (1024, 768)
# A distant bird's longer side, as a share of the canvas's width.
DISTANT_SIZES = (0.05, 0.2)
MOST_ENLARGEMENT = 4


class Composite(NamedTuple):
    image: Image.Image
    boxes: np.ndarray  # (birds, 4) in pixels of the image

    @classmethod
    def of(cls, photo: Photo, box: np.ndarray) -> "Composite":
        return cls(photo.image, np.array([box * np.tile(np.divide(photo.image.size, photo.size), 2)]))

    def photo(self) -> Photo:
        return Photo(self.image, self.image.size)

    def relative_boxes(self) -> np.ndarray:
        return (self.boxes / np.tile(self.image.size, 2)).clip(0, 1)

    def cut(self, window: np.ndarray) -> "Composite":
        window = np.clip(window, 0, np.tile(self.image.size, 2)).round()
        image = self.photo().cut(window)
        return Composite(image, (self.boxes - np.tile(window[:2], 2)).clip(0, np.tile(image.size, 2)))

    def scaled(self, factor: float) -> "Composite":
        width, height = (max(1, round(side * factor)) for side in self.image.size)
        return Composite(self.image.resize((width, height)), self.boxes * factor)


def head_only(scene: Composite, head: np.ndarray, random: np.random.Generator) -> Composite:
    """`head` is (keypoints, 2), in pixels of the scene."""
    low, high = head.min(axis=0), head.max(axis=0)
    reach = max((high - low).max(), 0.15 * _sides(scene).max()) * random.uniform(0.7, 1.1)
    return scene.cut(np.tile((low + high) / 2, 2) + reach * np.array([-1, -1, 1, 1]))


def distant(scene: Composite, random: np.random.Generator) -> Composite:
    """The photo, shrunk and blended into a canvas of its own background."""
    share = np.exp(random.uniform(*np.log(DISTANT_SIZES)))
    small = scene.scaled(min(share * CANVAS[0] / _sides(scene).max(), MOST_ENLARGEMENT))
    margin = 0.4 * float(_sides(small).max())
    small = small.cut(small.boxes[0] + margin * np.array([-1, -1, 1, 1]))
    tile = np.asarray(background(scene).scaled(random.uniform(1, 3)).image)
    padding = ((0, CANVAS[1]), (0, CANVAS[0]), (0, 0))
    canvas = Image.fromarray(np.pad(tile, padding, mode="symmetric")[: CANVAS[1], : CANVAS[0]])
    mask = Image.new("L", small.image.size)
    ImageDraw.Draw(mask).rectangle(small.boxes[0].tolist(), fill=255)
    mask = mask.filter(ImageFilter.GaussianBlur(margin / 3)).point(lambda level: min(255, 4 * level))
    x, y = random.integers(0, np.subtract(CANVAS, small.image.size) + 1).tolist()
    canvas.paste(small.image, (x, y), mask)
    return Composite(canvas, small.boxes + np.array([x, y, x, y]))


def closer(scene: Composite, random: np.random.Generator) -> Composite:
    """Less room to the left and right of the bird."""
    left, right = random.uniform(0, 0.3, 2) * _sides(scene)[0]
    return scene.cut(np.array([scene.boxes[0, 0] - left, 0, scene.boxes[0, 2] + right, scene.image.height]))


def side_by_side(left: Composite, right: Composite) -> Composite:
    right = right.scaled(left.image.height / right.image.height)
    width = left.image.width
    canvas = Image.new("RGB", (width + right.image.width, left.image.height))
    canvas.paste(left.image)
    canvas.paste(right.image, (width, 0))
    return Composite(canvas, np.vstack([left.boxes, right.boxes + np.array([width, 0, width, 0])]))


def background(scene: Composite) -> Composite:
    """The broadest strip beside, above or below the bird."""
    (x0, y0, x1, y1), (width, height) = scene.boxes[0], scene.image.size
    strips = np.array([[0, 0, x0, height], [x1, 0, width, height], [0, 0, width, y0], [0, y1, width, height]])
    return Composite(scene.cut(strips[(strips[:, 2:] - strips[:, :2]).min(axis=1).argmax()]).image, np.empty((0, 4)))


def blank(random: np.random.Generator) -> Composite:
    """A flat colour, a wash or noise, with lines of print half the time."""
    cells = random.choice([1, 1, 2, 8, 64, 256])
    image = Image.fromarray(random.integers(0, 256, (cells, cells, 3), dtype=np.uint8)).resize((256, 256))
    if random.random() < 0.5:
        lines = ["".join(random.choice(list("abcdefghilmnorstu    "), 40)) for _ in range(random.integers(1, 16))]
        ImageDraw.Draw(image).text((8, 8), "\n".join(lines), fill=str(random.choice(["black", "white"])))
    return Composite(image, np.empty((0, 4)))


def _sides(scene: Composite) -> np.ndarray:
    return (scene.boxes[0, 2:] - scene.boxes[0, :2]).clip(min=1)
