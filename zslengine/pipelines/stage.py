"""What every kind of training shares: its surroundings, and the way it seals a run."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from importlib.metadata import version
from typing import Any

import numpy as np
import torch

from zslengine.core.files import digest_files, digest_values
from zslengine.core.progress import Progress
from zslengine.core.settings.base import Settings
from zslengine.data.splits import Role
from zslengine.methods.interface import Fit, Task
from zslengine.methods.validation import choose_settings
from zslengine.pipelines.plan import Plan
from zslengine.runs.manifest import Manifest
from zslengine.runs.run import Run
from zslengine.runs.tables import write_split
from zslengine.vision.backbone import Backbone
from zslengine.vision.cache import CachedFeatures, View

_LIBRARIES = ("zslengine", "torch", "transformers", "numpy", "scikit-learn", "umap-learn", "pillow")


@dataclass
class Stage:
    plan: Plan
    run: Run
    device: torch.device
    progress: Progress
    notes: list[str] = field(default_factory=list)
    validation: list[dict[str, Any]] = field(default_factory=list)

    @property
    def seed(self) -> int:
        return self.plan.request.seed

    @cached_property
    def backbone(self) -> Backbone:
        return Backbone(self.plan.backbone, self.device)

    def features_of(self, views: list[View]) -> CachedFeatures:
        return CachedFeatures(self.backbone, views, self.progress)

    def views(self) -> list[View]:
        """Every photo of the data, cut to its annotated box if it has one."""
        dataset = self.plan.data()
        boxes = [None] * len(dataset.paths) if dataset.boxes is None else list(dataset.boxes)
        return [View(dataset.file(row), box) for row, box in enumerate(boxes)]

    def crop_features(self) -> CachedFeatures:
        return self.features_of(self.views())

    @cached_property
    def data_fingerprint(self) -> str:
        """Equal for two runs only if they had the same photos, annotations and split."""
        dataset, split = self.plan.dataset, self.plan.split
        if dataset is None:
            return self.plan.detector.manifest.data_fingerprint if self.plan.detector else ""
        keypoints = None if dataset.keypoints is None else dataset.keypoints.tolist()
        photos = digest_files(dataset.file(row) for row in range(len(dataset.paths)))
        return digest_values(
            photos,
            dataset.boxes.tolist(),
            keypoints,
            split.name,
            split.paths,
            split.labels.tolist(),
            split.roles.tolist(),
        )

    def task(self, features: np.ndarray, semantics: np.ndarray, *, transductive: bool) -> Task:
        split = self.plan.split
        training = split.rows(Role.TRAIN)
        unlabelled = features[split.rows(Role.TEST_UNSEEN)] if transductive else None
        return Task(features[training], split.labels[training], semantics, split.unseen, unlabelled)

    def choose(self, fit: Fit, task: Task) -> Any:
        """The plan's settings, or the best of them on validation classes."""
        options, folds = self.plan.candidates, list(self.plan.split.folds)
        if len(options) == 1:
            return options[0]
        if not folds:
            self.notes.append(
                "There are too few seen classes to validate on, so the first value of each setting is used."
            )
            return options[0]
        best, self.validation = choose_settings(
            fit, task, options, folds, seed=self.seed, device=self.device, progress=self.progress
        )
        return best

    def finish(
        self,
        settings: Settings,
        metrics: dict[str, Any],
        *,
        built_on: Run | None = None,
        transductive: bool = False,
        photos: str = "CUB photos cut to the annotated box",
    ) -> None:
        write_split(self.run, self.plan.split)
        self.run.write_json("metrics", metrics)
        manifest = Manifest(
            method=self.plan.request.method,
            dataset=self.plan.split.dataset,
            split=self.plan.split.name,
            transductive=transductive,
            settings=settings.model_dump(),
            seed=self.seed,
            backbone=self.plan.backbone,
            fine_tuned=False,
            data_fingerprint=self.data_fingerprint,
            photos=photos,
            built_on=built_on.manifest.content_hash if built_on else None,
            content_hash=self.run.hash_content(),
            notes=[*self.plan.notes, *self.notes],
            validation=self.validation,
            device=self.device.type,
            libraries={library: version(library) for library in _LIBRARIES},
            finished=datetime.now(UTC),
        )
        self.run.write_json("manifest", manifest.model_dump(mode="json"))
