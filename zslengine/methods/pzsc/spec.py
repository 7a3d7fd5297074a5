"""Settings of the part-based text model."""

from typing import TYPE_CHECKING, Any, ClassVar, Literal

from pydantic import Field

from zslengine.core.errors import UserError
from zslengine.core.files import Arrays
from zslengine.core.settings import Settings
from zslengine.data.dataset import OWN
from zslengine.methods.inputs.descriptions import Terms
from zslengine.methods.inputs.features import PhotoFeatures
from zslengine.methods.plan import Plan, with_photos
from zslengine.methods.pzsc.model import PzscModel
from zslengine.methods.spec import Spec

if TYPE_CHECKING:
    from zslengine.methods.trainer import Trainer


class PzscSettings(Settings):
    variance_weight: float = Field(ge=1e-6, le=1e9, description="Lambda 1 of Eq. 3: keeps the classifiers small.")
    sparsity_weight: float = Field(ge=1e-6, le=1e9, description="Lambda 2 of Eq. 3: ties each term to few parts.")
    boxes: Literal["detected", "annotated"] = Field(
        "detected", description="Where the parts are: detected (DET) or, given photos, annotated (ATN)."
    )
    part_features: Literal["pooled", "encoded"] = Field(
        "pooled", description="The backbone's patches averaged or, given photos, the paper's learned part encoder."
    )
    encoder_width: int = Field(512, ge=1, le=2048, description="Size of an encoded part feature.")
    encoder_epochs: int = Field(3, ge=1, le=1000, description="The encoder's passes over the seen training photos.")
    solver: Literal["convex", "alternating"] = Field(
        "convex", description="Our solver, or the paper's slower Algorithm 1 (alternating)."
    )
    tolerance: float = Field(
        1e-4, ge=1e-8, le=0.1, description="Stop this near the minimum, or for Algorithm 1 at a fall this small."
    )
    max_iterations: int = Field(1000, ge=1, le=100_000, description="Most reweighting steps.")

    searchable = frozenset({"variance_weight", "sparsity_weight"})
    default_search: ClassVar = {"variance_weight": [30, 300], "sparsity_weight": [0.1, 1]}

    @property
    def uses_parts(self) -> bool:
        return True

    @property
    def needs_patches(self) -> bool:
        return self.boxes == "annotated" or self.part_features == "encoded"

    @classmethod
    def published(cls, dataset: str) -> dict[str, Any]:
        return {"part_features": "encoded", "solver": "alternating"}


class PartRegions(PhotoFeatures):
    """The stored part features or, where the settings need others, the regions that training makes them from."""

    def __init__(self, plan: Plan) -> None:
        if (annotated := plan.settings.boxes == "annotated") and plan.split.dataset == OWN:
            raise UserError("Your own data has no keypoints, so its parts cannot be annotated. Set boxes=detected.")
        super().__init__(plan)
        if annotated:
            with_photos(plan.dataset, "on annotated parts")

    def photo_tables(self, trainer: "Trainer") -> Arrays:
        if trainer.plan.settings.needs_patches and trainer.plan.source:
            from zslengine.methods.pzsc.regions import pool_photos

            return {"features": pool_photos(trainer, trainer.plan.source)}
        return super().photo_tables(trainer)


SPEC = Spec(
    "pzsc",
    "Text model",
    "Head to beak's part-based model. Set `boxes` for detected (DET) or annotated (ATN) parts.",
    PzscSettings,
    (PartRegions, Terms),
    PzscModel,
    files=("terms.json",),
    favours_seen=True,
)
