"""Settings of AIBE's semantic stage."""

from typing import Any, Literal

from pydantic import Field

from zslengine.core.settings import AIBE_PAPER_BACKBONE, DescribedSettings


class CentreSettings(DescribedSettings):
    """For AIBE and VSC, which both train a network that turns descriptions into class centres."""

    warm_up: float = Field(0.5, ge=0, lt=1, description="Share of the steps before the unlabelled photos count.")
    steps: int = Field(600, ge=1, le=100_000, description="Full-batch Adam steps.")
    width: int = Field(512, ge=1, le=8192, description="Units in each hidden layer.")
    learning_rate: float = Field(3e-3, gt=0, le=1, description="Adam's step size.")
    weight_decay: float = Field(1e-4, ge=0, le=1, description="Adam's L2 penalty.")

    searchable = frozenset({"warm_up", "steps", "width", "learning_rate", "weight_decay"})
    paper_backbone = AIBE_PAPER_BACKBONE

    @property
    def transductive(self) -> bool:
        return True

    @classmethod
    def published(cls, dataset: str) -> dict[str, Any]:
        return {"warm_up": 0, "steps": 6000, "width": 2048, "learning_rate": 1e-4, "weight_decay": 5e-4}


class AibeSettings(CentreSettings):
    embedding: Literal["agae", "gae", "fce"] = Field(
        "agae", description="Table 3: graph with attention (agae), graph alone (gae), or fully connected (fce)."
    )
    usa_weight: float = Field(0.1, gt=0, le=100, description="Weight of the unseen alignment loss (Eq. 16).")
    neighbours: int = Field(
        3, ge=0, le=100, description="Most similar classes that each class is linked to (Eq. 6). 0 is the identity."
    )
    edge_weight: float = Field(0.003, ge=0, le=1, description="Weight of a link, beside a class's own weight of 1.")

    title = "AIBE twins"
    searchable = CentreSettings.searchable | {"embedding", "usa_weight", "neighbours", "edge_weight"}

    @classmethod
    def published(cls, dataset: str) -> dict[str, Any]:
        return super().published(dataset) | {"usa_weight": 0.01 if dataset == "AwA2" else 0.001}
