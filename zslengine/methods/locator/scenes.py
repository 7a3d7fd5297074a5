"""The extra pictures that a locator learns from and is measured on."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from zslengine.birds.anatomy import ANATOMIES
from zslengine.birds.finder import scenes
from zslengine.birds.finder.scenes import Composite
from zslengine.data.dataset import Dataset
from zslengine.encoders.cache import View


class SceneMaker:
    """Each kind is made from at most `limit` of the rows, so that a large data set costs no more than a small one."""

    def __init__(self, dataset: Dataset, rows: Sequence[int], seed: int) -> None:
        self._dataset, self._rows, self._seed = dataset, rows, seed

    def heads(self, limit: int) -> Iterator[Composite]:
        head = self._dataset.annotated_keypoints()[:, ANATOMIES[self._dataset.name].part_keypoints["head"]]
        random = np.random.default_rng([self._seed, 0])
        for row in random.permutation([row for row in self._rows if head[row, :, 2].any()])[:limit]:
            photo = View(self._dataset.file(row)).photo()
            points = head[row, head[row, :, 2] > 0, :2] * np.divide(photo.image.size, photo.size)
            yield scenes.head_only(Composite.of(photo, self._dataset.bird_boxes()[row]), points, random)

    def distant(self, limit: int) -> Iterator[Composite]:
        random = np.random.default_rng([self._seed, 1])
        for row in random.permutation(self._rows)[:limit]:
            yield scenes.distant(self._whole(row), random)

    def pairs(self, limit: int) -> Iterator[Composite]:
        """Neighbouring rows, and so mostly one species. Every other pair stands close together."""
        random = np.random.default_rng([self._seed, 2])
        for count, at in enumerate(random.permutation(len(self._rows))[:limit]):
            pair = [self._whole(self._rows[at - step]) for step in (0, 1)]
            yield scenes.side_by_side(*(scenes.closer(one, random) if count % 2 else one for one in pair))

    def backgrounds(self, limit: int) -> Iterator[Composite]:
        random = np.random.default_rng([self._seed, 3])
        for row in random.permutation(self._rows)[:limit]:
            yield scenes.background(self._whole(row))

    def blanks(self, limit: int) -> Iterator[Composite]:
        random = np.random.default_rng([self._seed, 4])
        for _ in self._rows[:limit]:
            yield scenes.blank(random)

    def _whole(self, row: int) -> Composite:
        return Composite.of(View(self._dataset.file(row)).photo(), self._dataset.bird_boxes()[row])


def saved(made: Iterable[Composite], folder: Path) -> tuple[list[View], list[np.ndarray]]:
    """Their views, and their birds' relative boxes. The cache goes by content, so the files need not last."""
    folder.mkdir()
    views, boxes = [], []
    for number, scene in enumerate(made):
        views.append(View(folder / f"{number}.jpg"))
        scene.image.save(views[-1].file, quality=92)
        boxes.append(scene.relative_boxes())
    return views, boxes
