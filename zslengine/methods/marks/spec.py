"""Settings of the heads that name field marks."""

from pydantic import Field

from zslengine.core.settings import Settings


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

    title = "Field marks"
    inputs = frozenset({"features"})

    @property
    def uses_parts(self) -> bool:
        return True
