"""Settings of the methods that the two papers compare themselves with."""

from typing import ClassVar, Literal

from pydantic import Field

from zslengine.core.settings import DescribedSettings
from zslengine.methods.aibe.spec import CentreSettings


class BilinearSettings(DescribedSettings):
    features: Literal["whole", "parts"] = Field(
        "whole", description="One feature of the whole bird, or its parts' features end to end."
    )
    variance_weight: float = Field(ge=1e-6, le=1e9, description="Keeps the predicted classifiers small.")

    @property
    def uses_parts(self) -> bool:
        return self.features == "parts"


class EszslSettings(BilinearSettings):
    semantic_weight: float = Field(ge=1e-6, le=1e9, description="Keeps a photo's image among the descriptions small.")

    title = "ESZSL"
    searchable = frozenset({"variance_weight", "semantic_weight"})
    default_search: ClassVar = {"variance_weight": [0.1, 1, 10, 100, 1000], "semantic_weight": [0.01, 0.1, 1, 10]}


class ZslnsSettings(BilinearSettings):
    sparsity_weight: float = Field(ge=1e-6, le=1e9, description="Weight of the l2,1 norm that suppresses terms.")
    rounds: int = Field(10, ge=1, le=10_000, description="Times that Wx and Wt are each solved for.")

    title = "ZSLNS"
    searchable = frozenset({"variance_weight", "sparsity_weight", "rounds"})
    default_search: ClassVar = {"variance_weight": [1, 10, 100], "sparsity_weight": [0.001, 0.01, 0.1, 1]}


class VscSettings(CentreSettings):
    matching: Literal["wasserstein", "bipartite", "chamfer"] = Field(
        "wasserstein", description="How unseen centres meet the photos' clusters: WDVSc, BMVSc or CDVSc."
    )
    matching_weight: float = Field(0.1, gt=0, le=100, description="Weight of the cluster-matching loss.")

    title = "VSC"
    searchable = CentreSettings.searchable | {"matching", "matching_weight"}
