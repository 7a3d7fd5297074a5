"""A photo's score for each species, and where the scores come from."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from zslengine.data.dataset import species_name

SPECIES_LISTED = 5
WHOLE_BIRD = "whole bird"
REMAINDER = "remainder"


@dataclass(frozen=True)
class Classification:
    classes: list[str]
    unseen: np.ndarray  # (classes,) flags
    sources: tuple[str, ...]  # the parts and the remainder, or just the whole bird
    contributions: np.ndarray  # (classes, sources); a row adds up to the class's score
    probabilities: np.ndarray  # (classes,)

    @property
    def ranked(self) -> list[int]:
        return np.argsort(-self.contributions.sum(axis=1)).tolist()

    @property
    def likeliest(self) -> list[int]:
        return self.ranked[:SPECIES_LISTED]

    @property
    def unlisted(self) -> float:
        """The probability of none of these."""
        return max(1 - float(self.probabilities.sum()), 0)

    def species(self, label: int) -> dict[str, Any]:
        name, chance = self.classes[label], float(f"{self.probabilities[label]:.4g}")
        return {"class": name, "name": species_name(name), "score": chance, "seen": not self.unseen[label]}

    def why(self, label: int, rival: int) -> dict[str, Any]:
        """What each source adds to the lead of one species over another."""
        lead = (self.contributions[label] - self.contributions[rival]).astype(float)
        return {
            "class": self.classes[label],
            "rival": self.classes[rival],
            "difference": round(float(lead.sum()), 6),
            "contributions": dict(zip(self.sources, lead.round(6).tolist(), strict=True)),
        }
