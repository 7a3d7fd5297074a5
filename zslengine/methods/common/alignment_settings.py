"""Settings of the recognisers that predict class centres, and may then align them by optimal transport."""

from typing import Literal

from pydantic import Field

from zslengine.core.settings import Settings

Pool = Literal["none", "unseen", "mixed"]
POOL = "The unlabelled test photos that it learns from: none, the unseen classes', or those mixed with the seen ones'."
BALANCE = "How firmly classes are held to one size, from 0 (sizes follow the photos alone) to 1 (equal sizes)."
SOFTNESS = "The temperature of the first round of transport. Vaguer descriptions need a softer start."
RIDGE = "How little a description is trusted to fix its class's centre."


class AlignmentSettings(Settings):
    pool: Pool = Field("unseen", description=POOL)
    balance: float = Field(0.5, ge=0, le=1, description=BALANCE)
    even_within: float = Field(
        0.12, ge=0, le=1, description="If half the estimated sizes are this near their median, it holds them level."
    )
    softness: float = Field(0.03, ge=0.005, le=1, description=SOFTNESS)
    rounds: int = Field(20, ge=2, le=1000, description="Times that photos are assigned and centres moved.")
    ridge: float = Field(0.01, ge=1e-6, le=1e6, description=RIDGE)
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
