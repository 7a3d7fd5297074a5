"""What every method's settings have in common."""

from typing import Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field

DEFAULT_BACKBONE = "facebook/dinov2-small"
AIBE_PAPER_BACKBONE = "timm/resnet101.tv_in1k"


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    title: ClassVar[str]
    # What a request may give beside the data. The methods that take articles recognise classes.
    inputs: ClassVar[frozenset[str]] = frozenset({"articles", "features"})
    # Settings that take several values, of which the split's validation classes choose one.
    searchable: ClassVar[frozenset[str]] = frozenset()
    default_search: ClassVar[dict[str, list[float]]] = {}
    paper_backbone: ClassVar[str | None] = None

    @property
    def transductive(self) -> bool:
        """Whether `fit` is given test photos, without labels."""
        return False

    @property
    def uses_parts(self) -> bool:
        """Whether a photo is one feature a part, rather than one in all."""
        return False

    @classmethod
    def published(cls, dataset: str) -> dict[str, Any]:
        """The `paper` preset: where the published settings for a data set differ from our defaults."""
        return {}


class DescribedSettings(Settings):
    """For methods that take either kind of class description."""

    semantics: Literal["auto", "attributes", "text"] = Field(
        "auto",
        description="What describes a class. Auto takes attributes if the data has them and no articles are given.",
    )
