"""Whole photos to a locator run, measured together with the detector that it feeds."""

from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

import numpy as np
import torch

from zslengine.birds.finder.birdness import fit_birdness
from zslengine.birds.finder.box_head import SAME_BIRD_IOU, BoxHead
from zslengine.birds.finder.finder import BirdFinder, finder_arrays
from zslengine.birds.finder.scenes import Composite
from zslengine.birds.parts.figures import keypoint_figures
from zslengine.core.errors import UserError
from zslengine.core.files import Arrays
from zslengine.core.metrics import box_overlaps, percent
from zslengine.data.anatomy import to_pixels
from zslengine.data.splits import Role
from zslengine.encoders.cache import CachedFeatures, View
from zslengine.encoders.heads import train_head
from zslengine.methods.locator.model import LocatorModel
from zslengine.methods.locator.scenes import SceneMaker, saved
from zslengine.methods.locator.spec import NotBirds
from zslengine.methods.model import FindsParts
from zslengine.methods.registry import model_of
from zslengine.methods.trainer import Trainer
from zslengine.store.run import RunFolder

# Some training photos are shown a second time as tight crops, as users often upload them.
CROP_EVERY = 4
# The most pictures of each kind that are added to the training photos, and to the test photos.
CROPS, HEADS, DISTANT, PAIRS, BACKGROUNDS, BLANKS = 200, 120, 200, 160, 80, 24
TEST_SCENES = 50


def train(trainer: Trainer) -> None:
    dataset, split, detector = trainer.plan.data(), trainer.plan.split, cast(RunFolder, trainer.plan.source)
    role_of = dict(zip(split.paths, split.roles, strict=True))
    training, unseen = (
        [row for row, path in enumerate(dataset.paths) if role_of.get(path) == role]
        for role in (Role.TRAIN, Role.TEST_UNSEEN)
    )
    if not training or not unseen:
        raise UserError(f"{dataset.folder} lacks training or unseen photos of {detector.name}. Give more photos.")
    files = trainer.plan.input(NotBirds).files
    order = np.random.default_rng(trainer.seed).permutation(len(files))
    held_out, not_birds = ([View(files[at]) for at in share] for share in np.split(order, [len(order) // 5]))
    for view in held_out:  # a damaged photo should stop the run before the training, not after it
        view.photo()

    model = LocatorModel(trainer.run)
    model.save(_train(trainer, training, not_birds))
    finder = model.finder(trainer.backbone)
    figures = _measure_photos(trainer, finder, detector, unseen) | _measure_scenes(trainer, finder, unseen)
    alarms = [bool(finder.find(view.photo())) for view in _counted(trainer, "Photos with no bird", held_out)]
    figures |= {"false_alarms": percent(np.array(alarms)), "test_photos_without_bird": len(held_out)}
    trainer.finish(trainer.plan.settings, figures, photos=f"whole {dataset.name} photos")


def _train(trainer: Trainer, rows: list[int], not_birds: list[View]) -> Arrays:
    dataset = trainer.plan.data()
    maker, annotated = SceneMaker(dataset, rows, trainer.seed), dataset.bird_boxes()
    whole = [View(dataset.file(row)) for row in rows]
    crops = [View(dataset.file(row), annotated[row]) for row in rows[:: max(CROP_EVERY, -(-len(rows) // CROPS))]]
    boxes = [(annotated[[row]] / _size(view)).clip(0, 1) for row, view in zip(rows, whole, strict=True)]
    boxes += [np.array([[0.0, 0, 1, 1]])] * len(crops)
    others = trainer.features_of(not_birds)
    with TemporaryDirectory() as folder:
        made = chain(maker.heads(HEADS), maker.distant(DISTANT), maker.pairs(PAIRS))
        views, made_boxes = saved(made, Path(folder, "birds"))
        birds, boxes = trainer.features_of(whole + crops + views), boxes + made_boxes
        views, _ = saved(chain(maker.backgrounds(BACKGROUNDS), maker.blanks(BLANKS)), Path(folder, "empty"))
        empty = trainer.features_of(views)
    head = _train_box_head(trainer, birds, boxes)
    guesses = [
        View(view.file, head.propose(others.patches([row]))[0].box * _size(view)) for row, view in enumerate(not_birds)
    ]
    return finder_arrays(head, fit_birdness(birds, boxes, empty, [others, trainer.features_of(guesses)]))


def _train_box_head(trainer: Trainer, views: CachedFeatures, boxes: Sequence[np.ndarray]) -> BoxHead:
    """`boxes` has an array (birds, 4) for each of the `views`, relative to it."""
    settings, device = trainer.plan.settings, trainer.device
    torch.manual_seed(trainer.seed)
    head = BoxHead(views.patches([0]).shape[-1], settings.width).to(device)
    most = max(map(len, boxes))
    targets = torch.tensor(np.array([np.resize(own, (most, 4)) for own in boxes]), dtype=torch.float32, device=device)

    def loss_of(batch: Sequence[int]) -> torch.Tensor:
        patches, annotated = views.patches(batch), targets[list(batch)]
        if torch.rand(()) < 0.5:  # mirroring the patches is free, where mirroring the photo costs a backbone pass
            x0, y0, x1, y1 = annotated.unbind(dim=2)
            patches, annotated = patches.flip(2), torch.stack([1 - x1, y0, 1 - x0, y1], dim=2)
        return head.loss(patches, annotated)

    schedule = settings.model_dump(include={"epochs", "learning_rate"})
    train_head(head, loss_of, len(views), name="Bird locator", progress=trainer.progress, **schedule)
    return head


def _measure_photos(trainer: Trainer, finder: BirdFinder, detector: RunFolder, rows: list[int]) -> dict[str, Any]:
    """Find and detect, as for an upload. A bird that is not found misses all its keypoints."""
    dataset, head = trainer.plan.data(), model_of(detector, FindsParts).detector(trainer.device)
    annotated, truth = dataset.bird_boxes()[rows], dataset.annotated_keypoints()[rows]
    boxes, keypoints, counts = np.zeros(annotated.shape), np.full(truth.shape, np.nan), np.zeros(len(rows))
    for at, row in enumerate(_counted(trainer, "Test photos", rows)):
        photo = View(dataset.file(row)).photo()
        if birds := finder.find(photo):
            boxes[at], counts[at] = birds[0].box, len(birds)
            crop = birds[0].features or trainer.backbone([photo.cut(birds[0].box)])
            keypoints[at] = to_pixels(head.detect(crop.patches, boxes[[at]]).keypoints, boxes[[at]])[0]
    return keypoint_figures(head.anatomy, keypoints, truth, annotated) | {
        "box_iou": float(box_overlaps(boxes, annotated).mean()),
        "birds_found": percent(counts > 0),
        "extra_birds": percent(counts > 1),
    }


def _measure_scenes(trainer: Trainer, finder: BirdFinder, rows: list[int]) -> dict[str, Any]:
    maker, figures = SceneMaker(trainer.plan.data(), rows, trainer.seed), {}
    kinds = {"heads_found": maker.heads, "distant_birds_found": maker.distant, "pairs_found": maker.pairs}
    for name, make in _counted(trainer, "Heads, distant birds and pairs", list(kinds.items())):
        figures[name] = percent(np.array([_finds_all(finder, scene) for scene in make(TEST_SCENES)]))
    return figures | {"test_scenes": min(len(rows), TEST_SCENES)}


def _finds_all(finder: BirdFinder, scene: Composite) -> bool:
    """Whether each bird has a box of its own."""
    boxes = np.array([bird.box for bird in finder.find(scene.photo())]).reshape(-1, 1, 4)
    return bool((box_overlaps(boxes, scene.boxes) > SAME_BIRD_IOU).any(axis=0).all())


def _counted(trainer: Trainer, name: str, items: Sequence[Any]) -> Iterable[Any]:
    for done, item in enumerate(items):
        trainer.progress.advance(name, done, len(items))
        yield item
    trainer.progress.advance(name, len(items), len(items))


def _size(view: View) -> np.ndarray:
    """Width, height, width, height."""
    return np.tile(view.photo().size, 2)
