"""Teach the field-mark heads from class-level labels, which are wrong for many females and juveniles."""

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from zslengine.birds.marks.evidence import COLOUR_SITES, Evidence
from zslengine.birds.marks.reader import COLOUR_MARKS, SITE_OF_MARK, MarkReader
from zslengine.birds.marks.swatches import Swatches
from zslengine.birds.marks.vocabulary import COLOURS, MARKS, TRAITS, relative_support
from zslengine.core.progress import Progress
from zslengine.encoders.heads import train_head
from zslengine.methods.marks.spec import MarksSettings

BATCH = 64
# A part keeps its class's labels in full if the pixels give one of the class's colours this probability.
TYPICAL_FROM = 0.2
FEWEST_TO_CALIBRATE = 50


def train_mark_reader(
    evidence: Evidence,
    support: np.ndarray,
    swatches: Swatches,
    settings: MarksSettings,
    *,
    name: str,
    seed: int,
    progress: Progress,
) -> MarkReader:
    """`support` (photos, marks) has each training photo's class's row of the table."""
    torch.manual_seed(seed)
    reader = MarkReader(evidence.whole.shape[1], settings.width, settings.dropout).to(evidence.whole.device)
    reader.standardise_for(evidence)
    labels = torch.as_tensor(relative_support(support), dtype=torch.float32, device=reader.centre.device)

    def loss_of(rows: list[int]) -> Tensor:
        batch, (colour_labels, form_labels) = evidence.take(rows), labels[rows].tensor_split([COLOUR_MARKS], dim=1)
        colours, colour_labels = swatches.paint(batch.colours, _by_site(colour_labels), settings.painted_share)
        from_pixels, from_all = reader(batch._replace(colours=colours))
        own = own_colours(colour_labels, _by_site(from_pixels).detach().sigmoid())
        visible = batch.visible[:, SITE_OF_MARK]
        pixel_loss = _misfit(from_pixels, colour_labels.flatten(1), visible[:, :COLOUR_MARKS])
        return pixel_loss + _misfit(from_all, torch.cat([own.flatten(1), form_labels], dim=1), visible)

    schedule = settings.model_dump(include={"epochs", "learning_rate"})
    train_head(reader, loss_of, len(labels), name=name, progress=progress, batch_size=BATCH, **schedule)
    return reader


def own_colours(labels: Tensor, pixel_probabilities: Tensor) -> Tensor:
    """A part that shows none of its class's colours, as on many females, is labelled by its pixels instead."""
    typical = ((labels * pixel_probabilities).amax(dim=-1, keepdim=True) / TYPICAL_FROM).clamp(max=1)
    return pixel_probabilities.lerp(labels, typical)


def fit_calibration(reader: MarkReader, evidence: Evidence, agrees: np.ndarray) -> Tensor:
    """Platt scaling of each trait, on photos of classes that `reader` has not learned from: (2, marks)."""
    logits, visible = reader.logits(evidence).cpu().numpy(), evidence.visible[:, SITE_OF_MARK].cpu().numpy()
    calibration = reader.calibration.clone()
    for trait in TRAITS:
        scores, right = (table[:, trait.columns][visible[:, trait.columns]] for table in (logits, agrees))
        if min(right.sum(), (~right).sum()) >= FEWEST_TO_CALIBRATE:
            line = LogisticRegression().fit(scores[:, None], right)
            if line.coef_.item() > 0:  # or else the order of the marks would turn over
                calibration[:, trait.columns] = calibration.new_tensor([[line.coef_.item()], [line.intercept_.item()]])
    return calibration


def _by_site(colours: Tensor) -> Tensor:
    return colours.unflatten(1, (COLOUR_SITES, len(COLOURS)))


def _misfit(logits: Tensor, targets: Tensor, visible: Tensor) -> Tensor:
    total = binary_cross_entropy_with_logits(logits, targets, visible.float(), reduction="sum")
    return total / len(logits) / len(MARKS)
