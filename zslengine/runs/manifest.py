"""What a finished run says about itself."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel

FORMAT_VERSION = 1


class Manifest(BaseModel):
    format: int = FORMAT_VERSION
    method: str
    split: str
    transductive: bool
    settings: dict[str, Any]
    seed: int
    backbone: str
    data_fingerprint: str
    photos: str  # what the images were, in words
    detector: str | None  # the content hash of the detector run that this one needs
    content_hash: str
    notes: list[str]
    validation: list[dict[str, Any]]  # each candidate's settings and validation figures
    device: str
    libraries: dict[str, str]
    finished: datetime
