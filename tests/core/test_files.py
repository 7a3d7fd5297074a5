from pathlib import Path

import numpy as np
import pytest

from zslengine.core.files import read_arrays, read_json, write_arrays, write_json


def test_views_and_scalars_come_back_as_they_were(tmp_path):
    write_arrays(tmp_path / "a", {"view": np.arange(6).reshape(2, 3).T, "scalar": np.array(2.5)})
    arrays = read_arrays(tmp_path / "a")
    assert arrays["view"].tolist() == [[0, 3], [1, 4], [2, 5]]
    assert arrays["scalar"].tolist() == 2.5


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    write_json(tmp_path / "a", "old")

    def fill_the_disk(path, content):
        path.write_text("ha")
        raise OSError("No space left")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        write_json(tmp_path / "a", "new")
    assert [read_json(file) for file in tmp_path.iterdir()] == ["old"]
