"""Settings of the heads that name field marks."""

from pydantic import Field

from zslengine.core.settings.base import Settings


class MarksSettings(Settings):
    epochs: int = Field(10, ge=1, le=1000, description="Passes over the seen training photos.")

    title = "Field marks"
    inputs = frozenset({"features"})

    @property
    def uses_parts(self) -> bool:
        return True
