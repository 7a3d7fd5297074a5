"""AIBE's unbiased visual embedding (Eq. 1-5): a student, a teacher that averages it, and a classifier."""

import math
from collections.abc import Iterable
from contextlib import nullcontext
from functools import cached_property, partial

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize
from torch.nn.parallel import DistributedDataParallel

from zslengine.encoders.backbone import Backbone
from zslengine.encoders.distributed.group import ALONE, WorkerGroup
from zslengine.methods.teacher.blocks import TunableNetwork
from zslengine.methods.teacher.spec import TeacherSettings

# Cosines lie between -1 and 1, too narrow a range for a confident softmax.
LOGIT_SCALE = 20
CLASSIFIER_LEARNING_RATE = 1e-3


def average_into_teacher(teacher: Iterable[Tensor], student: Iterable[Tensor], smoothing: float) -> None:
    """The teacher's weights are a moving average of the student's (AIBE, Eq. 1)."""
    for averaged, latest in zip(teacher, student, strict=True):
        averaged.lerp_(latest, 1 - smoothing)


def seen_visual_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Classify the student's features of seen photos (AIBE, Eq. 2)."""
    return cross_entropy(logits, labels)


def unseen_consistency_loss(student: Tensor, teacher: Tensor) -> Tensor:
    """Pull the student's feature of a photo to the teacher's of its augmented view (UVC; AIBE, Eq. 3).

    At unit length, or shrinking every feature would lower the loss, and its weight would depend on the backbone.
    """
    return (normalize(student) - normalize(teacher.detach())).square().sum(dim=1).mean()


def consistency_weight(step: int, settings: TeacherSettings) -> float:
    """Omega 2 of Eq. 4, with Laine and Aila's ramp-up."""
    rising = settings.ramp_up * settings.steps
    t = step / rising if step < rising else 1
    return settings.uvc_weight * math.exp(-5 * (1 - t) ** 2)


def visual_loss(seen: Tensor, consistency: Tensor, weight: float) -> Tensor:
    """AIBE, Eq. 4."""
    return seen + weight * consistency


def cosine_logits(features: Tensor, classifier: Tensor) -> Tensor:
    return LOGIT_SCALE * normalize(features) @ normalize(classifier).T


def _features_in(precision: str, network: TunableNetwork, inputs: Tensor) -> Tensor:
    with nullcontext() if precision == "float32" else torch.autocast(inputs.device.type, getattr(torch, precision)):
        return network(inputs).float()


class _Learner(nn.Module):
    """All that gradients reach, as one module, which is how DistributedDataParallel takes it."""

    def __init__(self, student: TunableNetwork, classifier: nn.Parameter, precision: str) -> None:
        super().__init__()
        self.precision = precision
        self.student, self.trained, self.classifier = student, student.trained, classifier

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        features = _features_in(self.precision, self.student, inputs)
        return features, cosine_logits(features, self.classifier)


class MeanTeacher:
    """Everything that training changes. It takes resolved settings, and draws no random numbers."""

    def __init__(self, backbone: Backbone, settings: TeacherSettings, group: WorkerGroup = ALONE) -> None:
        self.settings, self.device, self.group = settings, backbone.device, group
        self.student = TunableNetwork(backbone, settings.blocks)
        self.teacher = TunableNetwork(backbone, settings.blocks)
        self.embedder = self.student if settings.embed_with == "student" else self.teacher
        self.classifier = nn.Parameter(torch.empty(0, device=self.device))  # (seen classes, width), once started
        groups = [
            {"params": self.student.trained.parameters(), "lr": settings.learning_rate},
            {"params": [self.classifier], "lr": CLASSIFIER_LEARNING_RATE},
        ]
        self.optimiser = torch.optim.Adam(groups)
        self.scaler = torch.amp.GradScaler(self.device.type, enabled=settings.precision == "float16")
        self.steps_done = 0

    def start_classifier(self, features: Tensor, labels: Tensor) -> None:
        """At the class centres: a random classifier's first gradients would distort the pretrained features."""
        sums = features.new_zeros(int(labels.max()) + 1, features.shape[1]).index_add(0, labels, normalize(features))
        self.classifier.data = normalize(sums).to(self.device)

    @torch.no_grad()
    def visual_embedding(self, inputs: Tensor) -> Tensor:
        """The features that the semantic stage trains on (AIBE, Eq. 5), in full precision."""
        self.embedder.update_batch_norm(False)
        return self.embedder(inputs)

    def classify(self, features: Tensor) -> Tensor:
        return cosine_logits(features.to(self.device), self.classifier)

    @cached_property
    def _learner(self) -> nn.Module:
        """Made at the first step, when the classifier has its shape."""
        learner = _Learner(self.student, self.classifier, self.settings.precision)
        if self.group.size == 1:
            return learner
        for layer in learner.modules():
            if isinstance(layer, nn.BatchNorm2d):
                layer.forward = partial(self.group.batch_norm, layer)  # type: ignore[method-assign]
        # A mask token or a pretrained head gets no gradient.
        return DistributedDataParallel(learner, find_unused_parameters=True)

    def step(self, seen: Tensor, labels: Tensor, unseen: tuple[Tensor, Tensor] | None) -> dict[str, float]:
        """Takes this process's share of the batch, and returns the whole batch's losses.

        `unseen` holds the inputs for as many unseen photos, and for their augmented views.
        """
        # The teacher never tracks statistics itself: it averages the student's along with the weights.
        self.student.update_batch_norm(self.settings.batch_norm == "updated")
        # One batch for both domains, so that BatchNorm does not normalise each by its own statistics.
        features, logits = self._learner(seen if unseen is None else torch.cat([seen, unseen[0]]))
        with torch.no_grad():
            targets = None if unseen is None else _features_in(self.settings.precision, self.teacher, unseen[1])

        loss = seen_visual_loss(logits[: len(seen)], labels.to(self.device))
        losses = {"seen": loss}
        if targets is not None:
            losses["consistency"] = unseen_consistency_loss(features[len(seen) :], targets)
            loss = visual_loss(loss, losses["consistency"], consistency_weight(self.steps_done, self.settings))
        # The processes' gradients are averaged, though their shares of the batch may differ by a photo.
        share = len(seen) / self.settings.batch if self.group.size > 1 else 1
        self.optimiser.zero_grad()
        self.scaler.scale(loss * share * self.group.size).backward()
        self.scaler.step(self.optimiser)
        self.scaler.update()
        average_into_teacher(self.teacher.weights().values(), self.student.weights().values(), self.settings.smoothing)
        self.steps_done += 1
        return {name: self.group.total(value.detach() * share).item() for name, value in losses.items()}
