"""Recognise a data set's format from its folder."""

from pathlib import Path

from zslengine.data.cub import read_cub
from zslengine.data.dataset import Dataset


def read_dataset(folder: Path, split_lists: Path | None = None) -> Dataset:
    """`folder` is the data set's or its parent. `split_lists` is as for `make_split`."""
    return read_cub(folder)
