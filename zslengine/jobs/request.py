"""What a job is asked to train."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel


class Request(BaseModel):
    """Paths are absolute, since a queued job starts in another process."""

    method: str
    data: Path | None = None
    split: str | None = None
    split_lists: Path | None = None
    articles: Path | None = None
    not_birds: Path | None = None
    features: str | None = None  # a detector or teacher run, by name or path
    preset: Literal["default", "paper"] = "default"
    backbone: str | None = None
    seed: int = 0
    settings: dict[str, list[str]] = {}
    device: str = "auto"  # auto, cpu, mps, cuda or cuda:N
    processes: int = 1  # for feature extraction and Mean Teacher; on CUDA each takes a GPU
    slurm: dict[str, str] | None = None  # sbatch's long options, without dashes in front; None for this machine
