import errno
import json
import socket

import pytest

from tests.support.kept_runs import small_run, zsl_here
from zslengine.core.errors import UserError, first_line
from zslengine.core.failures import explain
from zslengine.core.files import write_bytes
from zslengine.maps.settings import LayoutSettings
from zslengine.store.run import RunFolder


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (ConnectionRefusedError(errno.ECONNREFUSED, "Connection refused"), "the connection was refused"),
        (socket.gaierror(-2, "Name or service not known"), "no such host was found"),
        (RuntimeError("[Errno 111] Connection refused"), "Connection refused"),  # as an HTTP library passes it on
        (OSError("No such device (os error 19)"), "No such device"),
        (PermissionError(errno.EACCES, "Permission denied", "/a/b"), "/a/b is closed to your account"),
        (OSError(errno.EIO, "Input/output error", "/a/b"), "/a/b cannot be used: input/output error"),
        (json.JSONDecodeError("Expecting value", "{\n", 2), "line 2 is not JSON"),
    ],
)
def test_a_librarys_error_is_put_in_words(error, words):
    assert first_line(error) == words


def test_a_failed_write_names_its_file_and_not_the_temporary_one(tmp_path):
    (tmp_path / "taken").mkdir()
    with pytest.raises(IsADirectoryError) as failure:
        write_bytes(tmp_path / "taken", b"")
    assert explain(failure.value).startswith(f"{tmp_path / 'taken'} is a folder.")
    assert [file.name for file in tmp_path.iterdir()] == ["taken"]


def test_the_command_names_the_file_and_the_remedy(tmp_path):
    (tmp_path / "file").touch()
    result = zsl_here("predictions", "cub-pzsc", "--csv", tmp_path / "file/out.csv")
    assert result.stderr == f"zsl: {tmp_path / 'file'} is in the way. Move it, or choose another name.\n"


def test_a_layouts_setting_is_refused_in_words():
    with pytest.raises(UserError, match=r"^perplexity cannot be '1'\. It must be at least 2\.$"):
        LayoutSettings.checked("tsne", perplexity="1")


def test_a_damaged_record_names_its_field():
    with pytest.raises(UserError, match=r"manifest\.json \(seed is not a whole number\)"):
        _ = RunFolder(small_run("odd", seed="x").folder).manifest
