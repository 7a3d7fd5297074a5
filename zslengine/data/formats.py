"""Recognise a data set's format from its folder."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from zslengine.core.errors import UserError, some
from zslengine.data import part_features, xlsa17
from zslengine.data.cub import read_cub
from zslengine.data.dataset import Dataset
from zslengine.data.nabirds import read_nabirds
from zslengine.data.photo_folders import read_awa2, read_sun


def read_dataset(folder: Path, split_lists: Path | None = None, split: str | None = None) -> Dataset:
    """`folder` is the data set's or its parent.

    `split_lists` holds the Proposed Split's three image lists, or is an xlsa17 data set folder.
    `split` matters to the head-to-beak features alone, which differ from split to split.
    """
    dataset = _find_reader(folder, split)()
    if split_lists is None:
        return dataset
    if dataset.only_split:
        raise UserError(f"The features in {dataset.folder} come with their own split. Leave out the image lists.")
    if dataset.images and xlsa17.is_xlsa17(split_lists):
        return xlsa17.join_photos(dataset, split_lists)
    return replace(dataset, split_lists=split_lists)


def _find_reader(folder: Path, split: str | None) -> Callable[[], Dataset]:
    if not folder.is_dir():
        raise UserError(f"{folder} is not CUB or another data set: it is not a folder. Give the unpacked folder.")
    if reader := _reader(folder, split) or _reader(folder / "CUB_200_2011", split):
        return reader
    children = sorted(child for child in folder.glob("[!.]*") if child.name != "__MACOSX")
    found = {child.name: reader for child in children if (reader := _reader(child, split))}
    if len(found) > 1:
        raise UserError(f"{folder} holds several data sets: {some(found, 5)}. Give one of those folders.")
    if not found:
        raise UserError(
            f"{folder} is not CUB, NABirds, AwA2 or SUN: it has no images.txt, JPEGImages, images/a, res101.mat or "
            "part features. Give a folder such as CUB_200_2011 or xlsa17/data/CUB, or its parent."
        )
    return next(iter(found.values()))


def _reader(folder: Path, split: str | None) -> Callable[[], Dataset] | None:
    """Photos come before features, where a folder has both."""

    def has(*patterns: str) -> bool:
        return any(any(folder.glob(pattern)) for pattern in patterns)

    if has("images.txt"):
        return partial(read_nabirds if has("hierarchy.txt", "photographers.txt") else read_cub, folder)
    if has("JPEGImages"):
        return partial(read_awa2, folder)
    if has("images/[a-z]/*"):
        return partial(read_sun, folder)
    if has(*xlsa17.FILES):
        return partial(xlsa17.read_xlsa17, folder)
    if has(*part_features.FILES):
        return partial(part_features.read_part_features, folder, split)
    return None
