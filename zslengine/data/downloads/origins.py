"""What can be downloaded, from where, and on what terms."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from zslengine.core.errors import UserError
from zslengine.core.sources import Source
from zslengine.core.workspace import workspace

MIRROR_VARIABLE = "ZSL_MIRROR"


@dataclass(frozen=True)
class Archive:
    title: str
    url: str
    md5: str | None
    root: str  # the folder that it unpacks to
    landmarks: tuple[str, ...]  # files that every good copy has, under `root`
    source: Source
    source_folder: str  # what the app is pointed at, under `root`

    @property
    def file_name(self) -> str:
        return self.url.rpartition("/")[2]

    def is_unpacked_in(self, folder: Path) -> bool:
        return all((folder / self.root / landmark).is_file() for landmark in self.landmarks)


ARCHIVES = {
    "cub": Archive(
        title="CUB",
        url="https://data.caltech.edu/records/65de6-vp158/files/CUB_200_2011.tgz",
        md5="97eceeb196236b17998738112f37df78",
        root="CUB_200_2011",
        landmarks=("images.txt", "classes.txt"),
        source="data",
        source_folder=".",
    ),
    "xlsa17": Archive(
        title="xlsa17",
        url="https://datasets.d2.mpi-inf.mpg.de/xian/xlsa17.zip",
        md5=None,  # two versions have had this address
        root="xlsa17",
        landmarks=("data/CUB/att_splits.mat", "data/CUB/res101.mat"),
        source="split_lists",
        source_folder="data/CUB",
    ),
}

COMMONS = "https://commons.wikimedia.org"
WIKIPEDIA = "https://en.wikipedia.org"
WIKIPEDIA_LICENCE = "https://creativecommons.org/licenses/by-sa/4.0/"

TERMS = {
    "cub": (
        "CUB-200-2011 (Wah et al., 2011), 1.2 GB. The photos belong to their photographers, and are for "
        "non-commercial research and education only. See https://www.vision.caltech.edu/datasets/cub_200_2011/"
    ),
    "xlsa17": (
        "xlsa17 (Xian, Lampert, Schiele and Akata): splits, attributes and ResNet-101 features. Cite their paper, "
        '"Zero-Shot Learning: A Comprehensive Evaluation of the Good, the Bad and the Ugly". '
        "Each data set in it keeps its own terms."
    ),
    "articles": (
        "Wikipedia's articles are by its contributors, under CC BY-SA 4.0. If you pass them on, keep that licence "
        f"and the CREDITS.md that is saved with them. See {WIKIPEDIA_LICENCE}"
    ),
}


def default_folder() -> Path:
    return workspace() / "downloads"


def on_mirror(mirror: str, path: str) -> str:
    try:
        parts = urlsplit(mirror)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise UserError(f"The mirror {mirror!r} is not a web address. Give one that starts with http:// or https://")
    return f"{mirror.rstrip('/')}/{path}"
