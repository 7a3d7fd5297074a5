"""The bird locator's settings, inputs and figures."""

from pydantic import Field

from zslengine.core.errors import UserError
from zslengine.core.metrics import PCK_MEANING
from zslengine.core.settings import Settings
from zslengine.data.benchmarks.photo_folders import PHOTO_SUFFIXES
from zslengine.methods.inputs.features import PhotoFeatures
from zslengine.methods.inputs.photos import Photos
from zslengine.methods.locator.model import LocatorModel
from zslengine.methods.plan import Input, Plan
from zslengine.methods.spec import Figure, Spec

FEWEST_NOT_BIRDS = 5


class LocatorSettings(Settings):
    epochs: int = Field(12, ge=1, le=1000, description="Passes over the seen training photos.")
    width: int = Field(64, ge=1, le=2048, description="Channels in the locator head.")
    learning_rate: float = Field(4e-3, gt=0, le=1, description="AdamW's peak step size.")

    @property
    def uses_parts(self) -> bool:
        """It is measured together with the detector that it feeds."""
        return True


class WholePhotos(Photos):
    annotations = "boxes around birds"
    needs_source = True

    def __init__(self, plan: Plan) -> None:
        plan.data().annotated_keypoints()


class NotBirds(Input):
    options = ("not_birds",)

    def __init__(self, plan: Plan) -> None:
        found = sorted(plan.request.not_birds.rglob("[!.]*")) if plan.request.not_birds else []
        self.files = [file for file in found if file.suffix.lower() in PHOTO_SUFFIXES]
        if len(self.files) < FEWEST_NOT_BIRDS:
            raise UserError("A locator needs a folder of five or more photos with no bird. Give it with --not-birds.")


SPEC = Spec(
    "locator",
    "Bird locator",
    "Finds the birds in a whole photo.",
    LocatorSettings,
    (PhotoFeatures, WholePhotos, NotBirds),
    LocatorModel,
    figures=(
        Figure("pck", "Keypoint PCK", "PCK", PCK_MEANING),
        Figure("box_iou", "Bird box IoU"),
        Figure("birds_found", "Birds found"),
        Figure("heads_found", "Found from the head alone"),
        Figure("distant_birds_found", "Distant birds found"),
        Figure("pairs_found", "Both of a pair found"),
        Figure("extra_birds", "Photos with a bird too many"),
        Figure("false_alarms", "False alarms"),
    ),
)
