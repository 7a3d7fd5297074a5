"""The field-mark heads' settings, inputs and figures."""

from pydantic import Field

from zslengine.core.errors import UserError
from zslengine.core.settings import Settings
from zslengine.methods.inputs.features import PhotoFeatures
from zslengine.methods.inputs.photos import Photos
from zslengine.methods.marks.model import MarksModel
from zslengine.methods.plan import Plan
from zslengine.methods.spec import Figure, Spec


class MarksSettings(Settings):
    epochs: int = Field(5, ge=1, le=1000, description="Passes over the seen training photos.")
    width: int = Field(128, ge=1, le=2048, description="Hidden units of each head.")
    learning_rate: float = Field(4e-3, gt=0, le=1, description="AdamW's peak step size.")
    dropout: float = Field(0.3, ge=0, lt=1, description="The share of backbone features hidden at each step.")
    painted_share: float = Field(
        0.1, ge=0, le=0.5, description="The share of parts that training paints another colour and relabels."
    )
    recoloured_photos: int = Field(
        150, ge=0, le=100_000, description="Unseen photos on which to test that marks follow a recoloured part."
    )

    @property
    def uses_parts(self) -> bool:
        return True


class AttributeTable(Photos):
    annotations = "CUB's attributes"

    def __init__(self, plan: Plan) -> None:
        data = plan.data()
        if data.name != "CUB" or data.attributes is None:
            raise UserError(
                f"Field marks are learned from CUB's attribute table, which {data.folder} lacks. Restore it."
            )
        if data.paths != plan.split.paths:
            raise UserError(f"{data.folder} does not have the photos that the detector had. Leave out --features.")
        self.attributes = data.attributes


_AGREEMENT = "Named part colours that the class's attributes allow, on unseen species."
_FOLLOWED = "Parts painted another colour that are then given that colour."

SPEC = Spec(
    "marks",
    "Field marks",
    "Names each part's colour, pattern and shape. It learns from the seen classes' rows of CUB's attributes.",
    MarksSettings,
    (PhotoFeatures, AttributeTable),
    MarksModel,
    figures=(
        Figure("colour_agreement", "Colour agreement", "Colour agreement", _AGREEMENT),
        Figure("colour_contrast", "Colour contrast"),
        Figure("recoloured_changed", "Recoloured parts whose mark changed"),
        Figure("recoloured_followed", "Recoloured parts given their new colour", "Follows recolouring", _FOLLOWED),
        Figure("others_stayed", "Other parts whose mark stayed"),
    ),
)
