"""The part detector's settings, input and figures."""

from pydantic import Field

from zslengine.core.errors import UserError
from zslengine.core.metrics import PCK_MEANING, PRECISION_MEANING
from zslengine.core.settings import Settings
from zslengine.data.dataset import OWN, Dataset
from zslengine.jobs.request import Request
from zslengine.methods.detector.model import DetectorModel
from zslengine.methods.plan import Input, with_photos
from zslengine.methods.spec import Figure, Spec


class DetectorSettings(Settings):
    epochs: int = Field(3, ge=1, le=1000, description="Passes over the seen training photos.")
    width: int = Field(96, ge=1, le=2048, description="Channels in the keypoint head.")
    learning_rate: float = Field(4e-3, gt=0, le=1, description="AdamW's peak step size.")
    part_width: int = Field(64, ge=1, le=2048, description="Principal components kept of each part's feature.")


class Keypoints(Input):
    @classmethod
    def check_data(cls, request: Request, dataset: Dataset | None) -> None:
        if dataset and dataset.name == OWN and request.settings:
            raise UserError(
                "Your own data has no keypoints, so the built-in detector is used as it is. Leave out --set."
            )
        if (photos := with_photos(dataset, request.method)).name != OWN:
            photos.annotated_keypoints()


SPEC = Spec(
    "detector",
    "Part detector",
    "Finds keypoints and part boxes, and stores the features that the other methods train on.",
    DetectorSettings,
    (Keypoints,),
    DetectorModel,
    figures=(
        Figure("pck", "Keypoint PCK", "PCK", PCK_MEANING),
        Figure("part_precision", "Part-box precision", "Box precision", PRECISION_MEANING),
        Figure("part_recall", "Part-box recall"),
        Figure("birds_found", "Birds found"),
    ),
)
