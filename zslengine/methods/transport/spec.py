"""Settings of our own two recognisers, which predict class centres and may then align them by optimal transport."""

from typing import Literal

from pydantic import Field

from zslengine.core.settings import DescribedSettings, Settings

Pool = Literal["none", "unseen", "mixed"]
_POOL = "The unlabelled test photos that it learns from: none, the unseen classes', or those mixed with the seen ones'."
_BALANCE = "How firmly classes are held to one size, from 0 (sizes follow the photos alone) to 1 (equal sizes)."
_SOFTNESS = "The temperature of the first round of transport. Vaguer descriptions need a softer start."
_RIDGE = "How little a description is trusted to fix its class's centre."


class AlignmentSettings(Settings):
    pool: Pool = Field("unseen", description=_POOL)
    balance: float = Field(0.5, ge=0, le=1, description=_BALANCE)
    even_within: float = Field(
        0.12, ge=0, le=1, description="If half the estimated sizes are this near their median, it holds them level."
    )
    softness: float = Field(0.03, ge=0.005, le=1, description=_SOFTNESS)
    rounds: int = Field(20, ge=2, le=1000, description="Times that photos are assigned and centres moved.")
    ridge: float = Field(0.01, ge=1e-6, le=1e6, description=_RIDGE)
    features: Literal["auto", "whole", "both"] = Field(
        "auto", description="The whole bird's feature, or both that and its parts'. Auto takes both if it can."
    )
    shrinkage: float = Field(0.2, ge=1e-3, le=1e6, description="Higher values whiten the features less.")
    imbalance: float = Field(
        1, ge=1, le=1000, description="Thins the pool until its largest class is this many times its smallest."
    )
    pool_share: float = Field(1, gt=0, le=1, description="The share of the photos kept in the pool, drawn at random.")

    searchable = frozenset({"balance", "softness", "rounds", "ridge", "shrinkage"})

    @property
    def transductive(self) -> bool:
        return self.pool != "none"

    @property
    def uses_parts(self) -> bool:
        return self.features == "both"


class TransportSettings(AlignmentSettings, DescribedSettings):
    title = "Optimal transport"


class PhrasesSettings(AlignmentSettings):
    pool: Pool = Field("none", description=_POOL)
    balance: float = Field(1, ge=0, le=1, description=_BALANCE)
    softness: float = Field(0.05, ge=0.005, le=1, description=_SOFTNESS)
    ridge: float = Field(0.5, ge=1e-6, le=1e6, description=_RIDGE)
    shrinkage: float = Field(1, ge=1e-3, le=1e6, description="Higher values whiten the features less.")
    phrase_weight: float = Field(
        0.25, ge=0, le=100, description="How much shared phrases make two articles alike, where shared terms count 1."
    )
    mark_weight: float = Field(
        0.3, ge=0, le=100, description="Weight of the match between a photo's field marks and an article's phrases."
    )
    control: Literal["none", "no-names", "shuffled"] = Field(
        "none", description="Remove the species' names from the articles, or deal the articles to the wrong classes."
    )

    title = "Terms and phrases"
    searchable = AlignmentSettings.searchable | {"phrase_weight"}
