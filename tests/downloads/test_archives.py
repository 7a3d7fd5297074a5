import hashlib
import random
import shutil
import stat
import tarfile
import zipfile
from dataclasses import replace
from types import SimpleNamespace

import pytest

from tests.downloads.imitation import HTML, tgz, too_many_requests, xlsa17_zip
from zslengine.core.errors import UserError
from zslengine.core.progress import Progress
from zslengine.core.sources import remembered_source
from zslengine.data.benchmarks.cub import read_cub
from zslengine.data.downloads.archives import fetch_archive
from zslengine.data.downloads.locking import sole_writer
from zslengine.data.downloads.origins import ARCHIVES

FEATURES = random.Random(0).randbytes(300_000)
BARE_CUB = {"CUB_200_2011/images.txt": FEATURES, "CUB_200_2011/classes.txt": b"1 001.Bird"}


class Interrupt(Progress):
    def __init__(self, stage):
        self.stage = stage

    def advance(self, stage, done=0, total=0):
        if stage.startswith(self.stage):
            raise KeyboardInterrupt


class Retries(list, Progress):
    def advance(self, stage, done=0, total=0):
        if "Retry" in stage:
            self.append(stage)


@pytest.fixture
def fetch_xlsa17(server, into):
    server.files["xlsa17.zip"] = xlsa17_zip(FEATURES)
    return lambda **options: fetch_archive(ARCHIVES["xlsa17"], into, mirror=server.url, **options)


def fetch_cub(server, into, content):
    """As if `content` were the published archive."""
    server.files["CUB_200_2011.tgz"] = content
    return fetch_archive(replace(ARCHIVES["cub"], md5=hashlib.md5(content).hexdigest()), into, mirror=server.url)


def features(folder):
    return (folder / "data/CUB/res101.mat").read_bytes()


def ranges(server):
    return [request.get("Range") for request in server.file_requests]


def left_in(folder):
    return [path.name for path in folder.iterdir() if path.suffix != ".lock"]


def test_cub_arrives_readable_and_is_remembered(server, into, cub):
    members = {str(file.relative_to(cub.parent)): file.read_bytes() for file in cub.rglob("*") if file.is_file()}
    folder = fetch_cub(server, into, tgz(members | {"attributes.txt": b"1 has_bill_shape::curved"}))
    assert read_cub(remembered_source("data")).paths == read_cub(cub).paths
    assert (folder / "attributes.txt").is_file()
    assert left_in(into) == ["CUB_200_2011"]


def test_what_is_there_is_not_fetched_again(server, fetch_xlsa17):
    folder = fetch_xlsa17()
    assert fetch_xlsa17() == folder
    assert len(server.file_requests) == 1
    assert remembered_source("split_lists") == folder / "data" / "CUB"


def test_a_connection_that_keeps_dropping_still_gets_there(server, fetch_xlsa17):
    server.cuts = [20_000] * 9
    assert features(fetch_xlsa17()) == FEATURES
    assert ranges(server) == [None, *(f"bytes={20_000 * cut}-" for cut in range(1, 10))]


def test_a_connection_that_gets_nowhere_is_given_up_and_continued_later(server, fetch_xlsa17):
    server.cuts = [1000] + [0] * 6
    with pytest.raises(UserError, match="keeps breaking"):
        fetch_xlsa17(progress=(shown := Retries()))
    assert shown == [f"xlsa17.zip stalled at 0 MB. Retry {count} of 6" for count in range(1, 7)]
    assert features(fetch_xlsa17()) == FEATURES
    assert ranges(server)[-1] == "bytes=1000-"


@pytest.mark.parametrize("stage", ["Downloading", "Unpacking"])
def test_an_interruption_leaves_no_folder_and_loses_no_bytes(server, into, fetch_xlsa17, stage):
    with pytest.raises(KeyboardInterrupt):
        fetch_xlsa17(progress=Interrupt(stage))
    assert not (into / "xlsa17").exists()
    assert remembered_source("split_lists") is None
    assert features(fetch_xlsa17()) == FEATURES
    assert ranges(server).count(None) == 1


@pytest.mark.parametrize("versions", [True, False])
def test_two_versions_of_a_file_are_never_joined(server, fetch_xlsa17, versions):
    server.versions = versions
    with pytest.raises(KeyboardInterrupt):
        fetch_xlsa17(progress=Interrupt("Downloading"))
    server.files["xlsa17.zip"] = xlsa17_zip(FEATURES[::-1])
    assert features(fetch_xlsa17()) == FEATURES[::-1]


def test_a_checksum_allows_continuing_without_a_version(server, into):
    server.versions, server.cuts = False, [1000]
    fetch_cub(server, into, tgz(BARE_CUB))
    assert ranges(server) == [None, "bytes=1000-"]


def test_a_server_that_ignores_ranges_starts_again(server, fetch_xlsa17):
    server.ranges, server.cuts = False, [1000]
    assert features(fetch_xlsa17()) == FEATURES


@pytest.mark.parametrize("answer", [(416, {}, b""), (206, {"Content-Range": "bytes 5-9/10"}, b"wrong")])
def test_a_refused_or_wrong_range_starts_again(server, fetch_xlsa17, answer):
    server.cuts, server.script = [1000], [None, None, answer]
    assert features(fetch_xlsa17()) == FEATURES


def test_a_busy_host_is_asked_again(server, fetch_xlsa17):
    server.script = [too_many_requests("0"), (503, HTML, b"<p>Down")]
    assert features(fetch_xlsa17()) == FEATURES


@pytest.mark.parametrize(("status", "cause"), [(200, "a web page"), (403, "status 403"), (404, "status 404")])
def test_a_page_in_place_of_the_file_is_named(server, fetch_xlsa17, status, cause):
    server.script = [(status, HTML, b"<p>Sign in")]
    with pytest.raises(UserError, match=cause):
        fetch_xlsa17()


def test_a_wrong_checksum_is_discarded(server, into):
    server.files["CUB_200_2011.tgz"] = tgz(BARE_CUB)
    with pytest.raises(UserError, match=r"checksum .* 97eceeb196236b17998738112f37df78"):
        fetch_archive(ARCHIVES["cub"], into, mirror=server.url)
    assert left_in(into) == []


@pytest.mark.parametrize(
    ("content", "cause"), [(xlsa17_zip()[:-30], "damaged"), (b"PK\5\6" + bytes(18), "lacks")], ids=["cut", "empty"]
)
def test_a_useless_archive_is_discarded(server, into, fetch_xlsa17, content, cause):
    server.files["xlsa17.zip"] = content
    with pytest.raises(UserError, match=cause):
        fetch_xlsa17()
    assert left_in(into) == []


@pytest.mark.parametrize("kind", ["parent", "absolute", tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE])
def test_a_tar_with_an_unsafe_member_is_refused(server, into, tmp_path, kind):
    if isinstance(kind, str):
        unsafe = {"../../../escaped" if kind == "parent" else str(tmp_path / "escaped"): b"x"}
    else:
        member = tarfile.TarInfo()
        member.type, member.linkname = kind, "../../../escaped"
        unsafe = {"CUB_200_2011/odd": member}
    with pytest.raises(UserError, match="not a plain file"):
        fetch_cub(server, into, tgz(BARE_CUB | unsafe))
    assert left_in(into) == []
    assert not (tmp_path / "escaped").exists()


@pytest.mark.parametrize(("name", "mode"), [("../escaped", 0), ("..\\escaped", 0), ("xlsa17/link", stat.S_IFLNK)])
def test_a_zip_with_an_unsafe_member_is_refused(server, fetch_xlsa17, name, mode):
    member = zipfile.ZipInfo(name)
    member.external_attr = mode << 16
    server.files["xlsa17.zip"] = xlsa17_zip(extra={member: b".."})
    with pytest.raises(UserError, match="not a plain file"):
        fetch_xlsa17()


def test_an_archive_from_a_browser_is_used_and_kept_even_if_bad(server, into, fetch_xlsa17):
    into.mkdir()
    (into / "xlsa17.zip").write_bytes(b"half")
    with pytest.raises(UserError, match="Replace or delete"):
        fetch_xlsa17()
    assert left_in(into) == ["xlsa17.zip"]
    (into / "xlsa17.zip").write_bytes(xlsa17_zip(b"mine"))
    assert features(fetch_xlsa17()) == b"mine"
    assert (into / "xlsa17.zip").exists()


def test_another_folder_of_that_name_is_left_alone(into, fetch_xlsa17):
    (into / "xlsa17" / "notes").mkdir(parents=True)
    with pytest.raises(UserError, match="Move it away"):
        fetch_xlsa17()
    assert left_in(into / "xlsa17") == ["notes"]


def test_a_full_disk_is_reported_before_the_download(fetch_xlsa17, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    with pytest.raises(UserError, match="Make room"):
        fetch_xlsa17(progress=Interrupt("Downloading"))


def test_two_downloads_cannot_share_a_folder(into, fetch_xlsa17):
    with sole_writer(into / "xlsa17"), pytest.raises(UserError, match="Another download"):
        fetch_xlsa17()


def test_an_unreachable_host_is_named(server, fetch_xlsa17):
    server.shutdown()
    server.server_close()
    with pytest.raises(UserError, match=r"127\.0\.0\.1 cannot be reached \(the connection was refused\)"):
        fetch_xlsa17(progress=(shown := Retries()))
    assert [stage.rpartition(". ")[2] for stage in shown] == ["Retry 1 of 3", "Retry 2 of 3", "Retry 3 of 3"]
