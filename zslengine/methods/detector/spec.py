"""Settings of the networks that find a bird and its parts."""

from pydantic import Field

from zslengine.core.settings import Settings


class DetectorSettings(Settings):
    epochs: int = Field(3, ge=1, le=1000, description="Passes over the seen training photos.")
    width: int = Field(96, ge=1, le=2048, description="Channels in the keypoint head.")
    learning_rate: float = Field(4e-3, gt=0, le=1, description="AdamW's peak step size.")
    part_width: int = Field(64, ge=1, le=2048, description="Principal components kept of each part's feature.")

    title = "Part detector"
    inputs = frozenset()


class LocatorSettings(Settings):
    epochs: int = Field(12, ge=1, le=1000, description="Passes over the seen training photos.")
    width: int = Field(64, ge=1, le=2048, description="Channels in the locator head.")
    learning_rate: float = Field(4e-3, gt=0, le=1, description="AdamW's peak step size.")

    title = "Bird locator"
    inputs = frozenset({"features", "not_birds"})
