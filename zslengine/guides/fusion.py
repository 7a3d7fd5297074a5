"""Descriptions, names and example photos, fused into one log likelihood ratio for each photo and species.

The ratio is against "some other bird", so species with different kinds of evidence compete on one scale.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

KINDS = ("descriptions", "names", "photos")
# Each term of the score, and the kind of evidence that it belongs to.
TERMS = {
    "text_centre": "descriptions",
    "claims": "descriptions",
    "name": "names",
    "mean_group": "names",
    "best_group": "names",
    "photo_centre": "photos",
    "photo_centre_if_few": "photos",
    "few": "photos",
    "crowding": "photos",
    "bias": None,
}
CROWD = 5
MOST_EXAMPLES = 5
MANY_PHOTOS = "many photos"
# A species with nothing to go by is never named.
NO_EVIDENCE = {"bias": -100.0}

# By combination of kinds, as in "names+photos", and then by term. The kinds overlap, so each combination has its own.
Weights = Mapping[str, Mapping[str, float]]


@dataclass(frozen=True)
class SpeciesEvidence:
    """A row a species, zero where it lacks that kind."""

    text_centres: np.ndarray  # (species, appearance) where the description puts it
    claims: np.ndarray  # (species, evidence) the marks and looks that it claims
    names: np.ndarray  # (species, image-text width), which is 0 if no name is used
    scientific_only: np.ndarray  # (species,) flags: a general model knows such names far less well
    photo_centres: np.ndarray  # (species, appearance) at unit length
    photo_counts: np.ndarray  # (species,)

    @cached_property
    def kinds(self) -> np.ndarray:
        """(species, KINDS) flags."""
        described = self.text_centres.any(axis=1) | self.claims.any(axis=1)
        return np.column_stack([described, self.names.any(axis=1), self.photo_counts > 0])

    @cached_property
    def combinations(self) -> list[str]:
        joined = ["+".join(compress(KINDS, flags)) for flags in self.kinds]
        return [
            own.replace("names", "scientific names") if flag else own
            for own, flag in zip(joined, self.scientific_only, strict=True)
        ]

    def only(self, kinds: Collection[str], rows: np.ndarray) -> "SpeciesEvidence":
        described, named, shown = (kind in kinds for kind in KINDS)
        return SpeciesEvidence(
            described * self.text_centres[rows],
            described * self.claims[rows],
            named * self.names[rows],
            self.scientific_only[rows],
            shown * self.photo_centres[rows],
            shown * self.photo_counts[rows],
        )

    @property
    def leading_kind(self) -> str:
        """The strongest kind that half of the species have."""
        shares = dict(zip(KINDS, self.kinds.mean(axis=0), strict=True))
        return next((kind for kind in ("names", "photos") if shares[kind] >= 0.5), "descriptions")


def centred(names: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For a model that was not calibrated: its cosines then count from the photo's mean cosine with the groups."""
    mean = groups.sum(axis=0) / max(len(groups), 1)
    return (names - mean) * names.any(axis=1, keepdims=True), groups - mean


def photo_cues(
    appearance: np.ndarray, marks: np.ndarray, images: np.ndarray, groups: np.ndarray, known: np.ndarray, *, scale: bool
) -> np.ndarray:
    """(photos, cues), in which every score is linear.

    Some photos resemble everything. Their cosines with the names of bird `groups`, and with `known` species' centres,
    allow for that. With `scale`, the groups also set the unit of a model that was not calibrated.
    """
    mean = best = np.zeros(len(images))
    if images.shape[1]:
        cosines = images @ groups.T
        spread = cosines.std(axis=1).clip(min=1e-6) if scale else np.ones(len(images))
        images, mean, best = images / spread[:, None], cosines.mean(axis=1) / spread, cosines.max(axis=1) / spread
    crowding = np.sort(appearance @ known.T, axis=1)[:, -CROWD:].mean(axis=1)
    return np.column_stack([appearance, marks, images, mean, best, crowding, np.ones(len(images))]).astype(np.float32)


def classifier(evidence: SpeciesEvidence, weights: Weights) -> np.ndarray:
    """(species, cues): its product with a photo's cues is the ratio."""
    of_species = [weights.get(combination, NO_EVIDENCE) for combination in evidence.combinations]
    # Beyond the counts that the combinations were fitted on, texts give way to the photos, which grow more reliable.
    trust = (MOST_EXAMPLES / evidence.photo_counts.clip(min=MOST_EXAMPLES))[:, None] ** 0.5
    weight = {
        term: (
            trust * np.array([own.get(term, 0) for own in of_species])[:, None]
            + (1 - trust) * weights.get(MANY_PHOTOS, {}).get(term, 0)
        ).astype(np.float32)
        for term in TERMS
    }
    few = (1 / np.sqrt(evidence.photo_counts.clip(min=1)))[:, None].astype(np.float32)
    by_photos = (weight["photo_centre"] + weight["photo_centre_if_few"] * few) * evidence.photo_centres
    return np.hstack(
        [
            weight["text_centre"] * evidence.text_centres + by_photos,
            weight["claims"] * evidence.claims,
            weight["name"] * evidence.names,
            weight["mean_group"],
            weight["best_group"],
            weight["crowding"],
            weight["bias"] + weight["few"] * few,
        ]
    )


def speaking_for(ratios: Mapping[str, float]) -> list[str]:
    """The kinds whose own log ratio favours a species, the strongest first."""
    return sorted((kind for kind, ratio in ratios.items() if ratio > 0), key=lambda kind: -ratios[kind])
