"""AIBE's unbiased visual embedding (Eq. 1-5): a student, a teacher that averages it, and a classifier."""

import math
from collections.abc import Iterable
from contextlib import nullcontext

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize

from zslengine.core.settings.teacher import TeacherSettings
from zslengine.vision.backbone import Backbone
from zslengine.vision.blocks import TunableNetwork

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


class MeanTeacher:
    """Everything that training changes. It takes resolved settings, and draws no random numbers."""

    def __init__(self, backbone: Backbone, settings: TeacherSettings) -> None:
        self.settings, self.device = settings, backbone.device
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
        return LOGIT_SCALE * normalize(features.to(self.device)) @ normalize(self.classifier).T

    def step(self, seen: Tensor, labels: Tensor, unseen: tuple[Tensor, Tensor] | None) -> dict[str, float]:
        """`unseen` holds the inputs for some unseen photos and for their augmented views. Returns the losses."""
        # The teacher never tracks statistics itself: it averages the student's along with the weights.
        self.student.update_batch_norm(self.settings.batch_norm == "updated")
        precision = getattr(torch, self.settings.precision)
        with torch.autocast(self.device.type, precision) if precision != torch.float32 else nullcontext():
            # One batch for both domains, so that BatchNorm does not normalise each by its own statistics.
            features = self.student(seen if unseen is None else torch.cat([seen, unseen[0]])).float()
            with torch.no_grad():
                targets = None if unseen is None else self.teacher(unseen[1]).float()

        loss = seen_visual_loss(self.classify(features[: len(seen)]), labels.to(self.device))
        losses = {"seen": loss}
        if targets is not None:
            losses["consistency"] = unseen_consistency_loss(features[len(seen) :], targets)
            loss = visual_loss(loss, losses["consistency"], consistency_weight(self.steps_done, self.settings))
        self.optimiser.zero_grad()
        self.scaler.scale(loss).backward()
        self.scaler.step(self.optimiser)
        self.scaler.update()
        average_into_teacher(self.teacher.weights().values(), self.student.weights().values(), self.settings.smoothing)
        self.steps_done += 1
        return {name: value.item() for name, value in losses.items()}
