"""Settings of AIBE's visual stage."""

from pydantic import Field

from zslengine.core.settings.base import AIBE_PAPER_BACKBONE, Settings


class TeacherSettings(Settings):
    uvc_weight: float = Field(1, ge=0, le=1e4, description="Peak weight of the consistency loss. 0 leaves it out.")

    title = "Mean Teacher"
    paper_backbone = AIBE_PAPER_BACKBONE
