"""What every kind of training shares: its surroundings, and the way it seals a run."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from importlib.metadata import version
from typing import Any, cast

import numpy as np
import torch

from zslengine.birds.parts.features import unit_or_zero
from zslengine.core.failures import diverged
from zslengine.core.files import digest_arrays, digest_values
from zslengine.core.metrics import recognition_figures
from zslengine.core.progress import Progress
from zslengine.core.settings import Settings
from zslengine.data.dataset import OWN, Dataset
from zslengine.data.splits import Role
from zslengine.encoders.backbone import Backbone
from zslengine.encoders.cache import CachedFeatures, View, digest_photos
from zslengine.methods.inputs.descriptions import Descriptions
from zslengine.methods.task import Fit, Model, Task
from zslengine.methods.validation import choose_settings
from zslengine.pipelines.training.planner import Plan
from zslengine.store.evaluation import scored_rows, write_evaluation
from zslengine.store.manifest import Manifest
from zslengine.store.run import RunFolder
from zslengine.store.tables import found_birds, read_features, write_split

ROUGH_BELOW = 5  # validation classes in a fold
_LIBRARIES = ("zslengine", "torch", "transformers", "numpy", "scikit-learn", "umap-learn", "pillow")


@dataclass
class Trainer:
    plan: Plan
    run: RunFolder
    device: torch.device
    progress: Progress
    notes: list[str] = field(default_factory=list)
    validation: list[dict[str, Any]] = field(default_factory=list)
    marks: RunFolder | None = None  # the field-marks run that a text model reads

    @property
    def seed(self) -> int:
        return self.plan.request.seed

    @cached_property
    def backbone(self) -> Backbone:
        return Backbone(cast(str, self.plan.backbone), self.device)

    def features_of(self, views: list[View]) -> CachedFeatures:
        return CachedFeatures(self.backbone, views, self.progress, self.plan.request.processes)

    def views(self) -> list[View]:
        """Every photo of the data, cut to its annotated box if it has one, or to the bird that was found in it."""
        dataset, source = self.plan.data(), self.plan.source
        birds = found_birds(source) if source and dataset.boxes is None else dataset.boxes
        boxes = [None] * len(dataset.paths) if birds is None else list(birds)
        return [View(dataset.file(row), box) for row, box in enumerate(boxes)]

    def crop_features(self) -> CachedFeatures:
        return self.features_of(self.views())

    def whole_features(self) -> np.ndarray:
        """(photos, width), from wherever the plan has them."""
        if self.plan.source:
            return read_features(self.plan.source, "whole")
        if (supplied := self._supplied_features) is not None:
            return supplied.reshape(len(supplied), -1)
        return self.crop_features().whole().numpy()

    def part_features(self) -> np.ndarray:
        """(photos, parts, width), each of unit length or zero, which is the scale that the default weights suit."""
        if self.plan.source:
            return read_features(self.plan.source, "parts")
        supplied = cast(np.ndarray, self._supplied_features)
        return unit_or_zero(supplied, supplied)

    @property
    def _supplied_features(self) -> np.ndarray | None:
        return self.plan.dataset.features if self.plan.dataset else None

    @cached_property
    def data_fingerprint(self) -> str:
        """Equal for two runs only if they had the same photos, annotations and split."""
        dataset, split = self.plan.dataset, self.plan.split
        if split.identity:
            content = split.identity
        elif dataset is None:
            content = cast(RunFolder, self.plan.source).manifest.data_fingerprint
        elif dataset.images is None:
            content = digest_arrays(dataset.features)
        else:
            photos = digest_photos(dataset.file(row) for row in range(len(dataset.paths)))
            content = photos + digest_arrays(dataset.boxes, dataset.keypoints)
        return digest_values(content, split.name, split.paths, digest_arrays(split.labels, split.roles))

    def train_recogniser(
        self, fit: Fit, features: np.ndarray, validate_with: Fit | None = None, pool: np.ndarray | None = None
    ) -> tuple[Any, Any]:
        """Choose the settings and fit a model with them. `features` has a row for every photo of the split.

        A transductive method gets the rows in `pool` without their labels: by default, the split's pool.
        """
        split, descriptions = self.plan.split, cast(Descriptions, self.plan.descriptions)
        training = split.rows(Role.TRAIN)
        pool = split.pool_rows() if pool is None else pool
        unlabelled = features[pool] if self.plan.candidates[0].transductive else None
        task = Task(features[training], split.labels[training], descriptions.semantics, split.unseen, unlabelled)
        if unlabelled is not None and Role.UNLABELLED in split.roles[pool] and Role.TEST_SEEN not in split.roles[pool]:
            self.notes.append("Training assumed that the unlabelled photos show unseen classes.")
        settings = self._choose(validate_with or fit, task)
        return settings, fit(task, settings, seed=self.seed, device=self.device, progress=self.progress)

    def _choose(self, fit: Fit, task: Task) -> Any:
        """The plan's settings, or the best of them on validation classes."""
        options, folds = self.plan.candidates, list(self.plan.split.folds)
        if len(options) == 1:
            return options[0]
        if not folds:
            self.notes.append(
                "There are too few seen classes to validate on, so the first value of each setting is used."
            )
            return options[0]
        if self.plan.split.dataset == OWN and (most := max(fold.sum() for fold in folds)) < ROUGH_BELOW:
            self.notes.append(
                f"There are few seen classes to validate on: the settings were chosen by holding out at most {most} "
                "at a time, so the choice is rough."
            )
        best, self.validation = choose_settings(
            fit, task, options, folds, seed=self.seed, device=self.device, progress=self.progress
        )
        return best

    def evaluate(self, model: Model, features: np.ndarray) -> dict[str, Any]:
        """Store the model's answers on the test and unlabelled photos, and return their figures."""
        split, test = self.plan.split, scored_rows(self.plan.split)
        scores = model.score(features[test])
        if np.isnan(scores).any():
            raise diverged("some scores are not numbers")
        write_evaluation(self.run, split, scores)
        return recognition_figures(scores, split.labels[test], split.unseen)

    def finish(
        self, settings: Settings, metrics: dict[str, Any], *, transductive: bool = False, photos: str | None = None
    ) -> None:
        plan, source = self.plan, self.plan.source
        write_split(self.run, plan.split)
        self.run.write_json("metrics", metrics)
        # On own data, that run's notes say how the birds were found, and in which photos none was.
        inherited = source.manifest.notes if source and plan.split.dataset == OWN else []
        manifest = Manifest(
            method=plan.request.method,
            dataset=plan.split.dataset,
            split=plan.split.name,
            transductive=transductive or settings.transductive or bool(source and source.manifest.transductive),
            settings=settings.model_dump(),
            seed=self.seed,
            backbone=plan.backbone,
            fine_tuned=source.manifest.fine_tuned if source else plan.request.method == "teacher",
            data_fingerprint=self.data_fingerprint,
            data_id=plan.split.identity,
            photos=photos or self._photos_in_words(),
            built_on=source.manifest.content_hash if source else None,
            marks_from=self.marks.manifest.content_hash if self.marks else None,
            content_hash=self.run.hash_content(),
            notes=list(dict.fromkeys([*plan.notes, *inherited, *self.notes])),
            validation=self.validation,
            device=self.device.type,
            libraries={library: version(library) for library in _LIBRARIES},
            finished=datetime.now(UTC),
        )
        self.run.write_json("manifest", manifest.model_dump(mode="json"))

    def _photos_in_words(self) -> str:
        if self.plan.source:
            return self.plan.source.manifest.photos
        dataset = cast(Dataset, self.plan.dataset)
        named = "" if dataset.name == OWN else f"{dataset.name} "
        if dataset.images is None:
            return f"ready-made {named}features"
        return f"whole {named}photos" if dataset.boxes is None else f"{named}photos cut to the annotated box"
