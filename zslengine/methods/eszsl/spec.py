"""ESZSL's settings and inputs."""

from typing import ClassVar

from pydantic import Field

from zslengine.methods.common.linear import BilinearSettings, LinearModel
from zslengine.methods.inputs.descriptions import Descriptions
from zslengine.methods.inputs.features import PhotoFeatures
from zslengine.methods.spec import BASELINE, Spec


class EszslSettings(BilinearSettings):
    semantic_weight: float = Field(ge=1e-6, le=1e9, description="Keeps a photo's image among the descriptions small.")

    searchable = frozenset({"variance_weight", "semantic_weight"})
    default_search: ClassVar = {"variance_weight": [0.1, 1, 10, 100, 1000], "semantic_weight": [0.01, 0.1, 1, 10]}


SPEC = Spec("eszsl", "ESZSL", BASELINE, EszslSettings, (PhotoFeatures, Descriptions), LinearModel, favours_seen=True)
