"""Recognise a data set's format from its folder."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from zslengine.core.errors import UserError, some
from zslengine.data.benchmarks import head_to_beak, xlsa17
from zslengine.data.benchmarks.cub import read_cub
from zslengine.data.benchmarks.nabirds import read_nabirds
from zslengine.data.benchmarks.photo_folders import is_sun, read_awa2, read_sun
from zslengine.data.dataset import OWN, Dataset
from zslengine.data.own.folder import GUIDES, LAYOUT, roles_in
from zslengine.data.own.reader import read_own


def read_dataset(folder: Path, split_lists: Path | None = None, split: str | None = None) -> Dataset:
    """`folder` is the data set's or its parent.

    `split_lists` holds the Proposed Split's three image lists, or is an xlsa17 data set folder.
    `split` matters to the head-to-beak features alone, which differ from split to split.
    """
    dataset = _find_reader(folder, split)()
    if split_lists is None:
        return dataset
    if dataset.name == OWN:
        raise UserError(f"{dataset.folder} is split by its unseen.txt or by the seed. Leave out the image lists.")
    if dataset.only_split:
        raise UserError(f"The features in {dataset.folder} come with their own split. Leave out the image lists.")
    if dataset.images and xlsa17.is_xlsa17(split_lists):
        return xlsa17.join_photos(dataset, split_lists)
    return replace(dataset, split_lists=split_lists)


def own_data_folder(folder: Path) -> Path | None:
    """Where the user's own data lies, if that is what `folder` or its one child holds. Nothing is read."""
    reader = _find_reader(folder, None)
    return reader.args[0] if reader.func is read_own else None


def _find_reader(folder: Path, split: str | None) -> partial[Dataset]:
    if not folder.is_dir():
        raise UserError(f"{folder} is not CUB or another data set: it is not a folder. Give the unpacked folder.")
    if reader := _reader(folder, split) or _reader(folder / "CUB_200_2011", split):
        return reader
    children = sorted(child for child in folder.glob("[!.]*") if child.name != "__MACOSX")
    found = {child.name: reader for child in children if (reader := _reader(child, split))}
    if len(found) > 1:
        raise UserError(f"{folder} holds several data sets: {some(found, 5)}. Give one of those folders.")
    if found:
        return next(iter(found.values()))
    if roles_in(folder):  # half a layout: its reader says what lacks
        return partial(read_own, folder)
    raise UserError(
        f"{folder} is not a data set. Lay your own out as {LAYOUT}, "
        "or give a folder such as CUB_200_2011 or xlsa17/data/CUB, or its parent."
        + (f" {GUIDES}" if any(folder.glob("*.txt")) else "")
    )


def _reader(folder: Path, split: str | None) -> partial[Dataset] | None:
    """Photos come before features, where a folder has both."""

    def has(*patterns: str) -> bool:
        return any(any(folder.glob(pattern)) for pattern in patterns)

    if has("images.txt"):
        return partial(read_nabirds if has("hierarchy.txt", "photographers.txt") else read_cub, folder)
    if has("JPEGImages"):
        return partial(read_awa2, folder)
    roles = roles_in(folder)
    if is_sun(folder) and not roles & {"attributes", "unseen", "unlabelled"}:
        return partial(read_sun, folder)
    if roles & {"images", "features"} and roles & {"attributes", "articles", "unseen", "unlabelled"}:
        return partial(read_own, folder)
    if has(*xlsa17.FILES):
        return partial(xlsa17.read_xlsa17, folder)
    if has(*head_to_beak.FILES):
        return partial(head_to_beak.read_part_features, folder, split)
    return None
