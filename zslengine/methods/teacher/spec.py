"""Settings of AIBE's visual stage."""

from typing import Any, Literal

from pydantic import Field

from zslengine.core.settings import AIBE_PAPER_BACKBONE, Settings
from zslengine.methods.inputs.photos import Photos
from zslengine.methods.spec import Figure, Spec
from zslengine.methods.teacher.model import TeacherModel

ALL_BLOCKS = 999
# Adam moves every weight about equally far, so the features move further the more blocks train.
ONE_BLOCK_LEARNING_RATE = 3e-5


class TeacherSettings(Settings):
    blocks: int = Field(
        0,
        ge=0,
        le=ALL_BLOCKS,
        description=f"How many of the last blocks train; {ALL_BLOCKS} is all. 0 picks 1 on a CPU and all on a GPU.",
    )
    uvc_weight: float = Field(
        1, ge=0, le=1e4, description="Peak weight of the consistency loss (Eq. 4). 0 leaves it out."
    )
    ramp_up: float = Field(0.3, ge=0, le=1, description="Share of the steps over which that weight rises.")
    smoothing: float = Field(0.95, ge=0, lt=1, description="Share of its weights that the teacher keeps (Eq. 1).")
    steps: int = Field(400, ge=1, le=100_000, description="Adam steps.")
    batch: int = Field(32, ge=2, le=512, description="Seen photos in a step, and as many unseen ones.")
    learning_rate: float = Field(
        0, ge=0, le=1, description=f"Adam's step size. 0 picks {ONE_BLOCK_LEARNING_RATE:g} over the number of blocks."
    )
    stored_views: int = Field(
        1,
        ge=0,
        le=100,
        description="Flipped and cropped views kept of each unseen photo. With 0, or if all blocks train, "
        "nothing is kept and every view is new.",
    )
    batch_norm: Literal["frozen", "updated"] = Field(
        "frozen", description="Whether the trained blocks of a ResNet keep their pretrained statistics."
    )
    embed_with: Literal["teacher", "student"] = Field(
        "teacher", description="The network that is kept and gives the features. The paper's Eq. 5 takes the student."
    )
    precision: Literal["auto", "float32", "bfloat16", "float16"] = Field(
        "auto", description="Mixed precision for the training steps. Auto takes half precision on CUDA alone."
    )

    paper_backbone = AIBE_PAPER_BACKBONE

    @classmethod
    def published(cls, dataset: str) -> dict[str, Any]:
        """The paper gives no batch size, length of training or peak weight, so those stay ours."""
        return {
            "blocks": ALL_BLOCKS,
            "learning_rate": 1e-3,
            "stored_views": 0,
            "batch_norm": "updated",
            "embed_with": "student",
        }

    def resolved(self, *, depth: int, on_cpu: bool, fastest_precision: str) -> "TeacherSettings":
        """With every automatic choice made, for a backbone of `depth` blocks."""
        blocks = min(self.blocks or (1 if on_cpu else depth), depth)
        chosen = {
            "blocks": blocks,
            "learning_rate": self.learning_rate or ONE_BLOCK_LEARNING_RATE / blocks,
            "stored_views": self.stored_views if blocks < depth else 0,
            "precision": fastest_precision if self.precision == "auto" else self.precision,
        }
        return self.model_copy(update=chosen)


_SEEN = "The fine-tuned classifier on test photos of the seen classes."

SPEC = Spec(
    "teacher",
    "Mean Teacher",
    "Fine-tunes the backbone; AIBE can then take its features. Set `uvc_weight` to 0 to leave out the consistency "
    "loss on unseen photos (UVC).",
    TeacherSettings,
    (Photos,),
    TeacherModel,
    figures=(Figure("seen_classifier", "Classifier of seen classes", "Seen accuracy", _SEEN),),
)
