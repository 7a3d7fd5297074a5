"""ZSLNS's settings and inputs."""

from typing import ClassVar

from pydantic import Field

from zslengine.methods.common.linear import BilinearSettings, LinearModel
from zslengine.methods.inputs.descriptions import Descriptions
from zslengine.methods.inputs.features import PhotoFeatures
from zslengine.methods.spec import BASELINE, Spec


class ZslnsSettings(BilinearSettings):
    sparsity_weight: float = Field(ge=1e-6, le=1e9, description="Weight of the l2,1 norm that suppresses terms.")
    rounds: int = Field(10, ge=1, le=10_000, description="Times that Wx and Wt are each solved for.")

    searchable = frozenset({"variance_weight", "sparsity_weight", "rounds"})
    default_search: ClassVar = {"variance_weight": [1, 10, 100], "sparsity_weight": [0.001, 0.01, 0.1, 1]}


SPEC = Spec("zslns", "ZSLNS", BASELINE, ZslnsSettings, (PhotoFeatures, Descriptions), LinearModel, favours_seen=True)
