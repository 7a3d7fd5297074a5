"""Feed a Mean Teacher its batches. They follow from the seed and the step, so a resumed run gets the same ones."""

import math
import time
from collections.abc import Sequence
from itertools import chain

import numpy as np
import torch
from torch import Tensor

from zslengine.core.failures import diverged
from zslengine.core.progress import Progress
from zslengine.methods.teacher.checkpoint import Checkpoint
from zslengine.methods.teacher.mean_teacher import MeanTeacher
from zslengine.methods.teacher.spec import TeacherSettings
from zslengine.methods.teacher.trunk import Sample, TrunkOutputs

STEPS_PER_POINT = 10
SECONDS_BETWEEN_CHECKPOINTS = 30


def train_mean_teacher(
    model: MeanTeacher,
    inputs: TrunkOutputs,
    seen: np.ndarray,
    labels: np.ndarray,
    unseen: np.ndarray,
    *,
    seed: int,
    checkpoint: Checkpoint,
    progress: Progress,
) -> None:
    """`seen` and `unseen` are rows of `inputs`. `labels` belong to `seen`, and count its classes from 0."""
    settings, group, targets = model.settings, model.group, torch.as_tensor(labels, dtype=torch.int64)
    if checkpoint.file.exists():
        checkpoint.restore(model)
    else:
        model.start_classifier(embed_photos(model, inputs, seen, progress), targets)

    # Separate streams give the runs with and without UVC the same seen batches.
    seen_batches, _ = shuffled_batches(len(seen), settings, np.random.default_rng([seed, 0]))
    inputs.prepare(_plain(seen), group, progress)
    augmented = _augmented_batches(unseen, settings, seed) if settings.uvc_weight else None
    if augmented:
        inputs.prepare(chain(_plain(unseen), *augmented), group, progress)

    recent, saved = [], time.monotonic()
    for step in range(model.steps_done, settings.steps):
        batch, pair = list(group.share(seen_batches[step].tolist())), None
        if augmented:
            views = group.share(augmented[step])
            pair = inputs([Sample(view.row) for view in views]), inputs(views)
        recent.append(model.step(inputs(_plain(seen[batch])), targets[batch], pair))
        if not math.isfinite(sum(recent[-1].values())):
            raise diverged(f"the loss of step {model.steps_done} is not finite")
        is_last = model.steps_done == settings.steps
        if model.steps_done % STEPS_PER_POINT == 0 or is_last:
            for name in recent[0]:
                mean = sum(losses[name] for losses in recent) / len(recent)
                progress.record("Mean Teacher loss", name, model.steps_done, mean)
            recent.clear()
            if group.leads and (is_last or time.monotonic() - saved >= SECONDS_BETWEEN_CHECKPOINTS):
                checkpoint.save(model)
                saved = time.monotonic()
        progress.advance("Mean Teacher", model.steps_done, settings.steps)


def embed_photos(model: MeanTeacher, inputs: TrunkOutputs, rows: np.ndarray, progress: Progress) -> Tensor:
    """(rows, width), on the CPU."""
    samples, batch, features = _plain(rows), model.settings.batch, []
    inputs.prepare(samples, model.group, progress)
    starts = model.group.share(range(0, len(samples), batch))
    for done, start in enumerate(starts):
        progress.advance("Embedding photos", len(samples) * done // len(starts), len(samples))
        # A copy, or each class token would keep all its photo's tokens in memory.
        features.append(model.visual_embedding(inputs(samples[start : start + batch])).to("cpu", copy=True))
    return torch.cat(model.group.joined(features))


def shuffled_batches(
    examples: int, settings: TeacherSettings, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Example numbers (steps, batch) from one shuffled epoch after another, and the epoch of each."""
    places = np.arange(settings.steps * settings.batch).reshape(settings.steps, settings.batch)
    order = np.concatenate([random.permutation(examples) for _ in range(math.ceil(places.size / examples))])
    return order[places], places // examples


def _augmented_batches(rows: np.ndarray, settings: TeacherSettings, seed: int) -> list[list[Sample]]:
    """A photo gets a new draw each epoch, or takes its stored ones in turn."""
    batches, epochs = shuffled_batches(len(rows), settings, np.random.default_rng([seed, 1]))
    draws = epochs % settings.stored_views if settings.stored_views else epochs
    return [list(map(Sample, *batch)) for batch in zip(rows[batches].tolist(), draws.tolist(), strict=True)]


def _plain(rows: np.ndarray) -> Sequence[Sample]:
    return [Sample(row) for row in rows.tolist()]
