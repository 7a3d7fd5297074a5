"""Where things are: the user's workspace, and the folders that ship with the package."""

import os
from pathlib import Path

import platformdirs


def workspace() -> Path:
    home = os.environ.get("ZSL_HOME") or platformdirs.user_data_dir("zslengine", appauthor=False)
    return Path(home).expanduser().absolute()


def bundled(folder: str) -> Path:
    """`app`, `assets` or `checkpoints`: inside an installed package, beside it in a checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / folder if (package / folder).is_dir() else package.parent / folder
