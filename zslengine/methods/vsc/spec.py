"""VSC's settings and inputs."""

from typing import Literal

from pydantic import Field

from zslengine.methods.common.centres import CentreSettings
from zslengine.methods.inputs.descriptions import Descriptions
from zslengine.methods.inputs.features import PhotoFeatures
from zslengine.methods.inputs.pool import UnlabelledPool
from zslengine.methods.spec import BASELINE, Spec
from zslengine.methods.vsc.model import VscModel


class VscSettings(CentreSettings):
    matching: Literal["wasserstein", "bipartite", "chamfer"] = Field(
        "wasserstein", description="How unseen centres meet the photos' clusters: WDVSc, BMVSc or CDVSc."
    )
    matching_weight: float = Field(0.1, gt=0, le=100, description="Weight of the cluster-matching loss.")

    searchable = CentreSettings.searchable | {"matching", "matching_weight"}


SPEC = Spec("vsc", "VSC", BASELINE, VscSettings, (PhotoFeatures, UnlabelledPool, Descriptions), VscModel)
