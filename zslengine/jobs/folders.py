"""Where jobs live. A folder holds one job's record, lock and log."""

from dataclasses import dataclass
from pathlib import Path

from zslengine.core.errors import UserError, first_line
from zslengine.core.workspace import workspace
from zslengine.store.catalogue import all_runs
from zslengine.store.run import RunFolder

# In the workspace. The queue finds no job elsewhere, but for those in runs.
_PATTERNS = ("download-job", "cache/layouts", "jobs/*")


@dataclass(frozen=True)
class JobFolder:
    """For a job that fills no run. Once it has ended, another may take its folder."""

    folder: Path
    is_done = False

    @property
    def name(self) -> str:
        return self.folder.name

    def damaged(self, file: str, error: Exception) -> UserError:
        return UserError(f"{self.folder / file} is damaged ({first_line(error)}). Start the job again.")


Folder = RunFolder | JobFolder


def job_folders() -> list[Folder]:
    return [*all_runs(), *(JobFolder(folder) for pattern in _PATTERNS for folder in workspace().glob(pattern))]
