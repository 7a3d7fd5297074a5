import io

import pytest
from PIL import Image

from tests.downloads.imitation import HTML, too_many_requests
from tests.support.commons import Commons
from tests.support.server import free_port
from zslengine.core.errors import UserError
from zslengine.data.downloads import samples as module
from zslengine.data.downloads.samples import Credit, fetch_samples, samples

LISTED = list(samples().values())
FIRST, SECOND = LISTED[:2]


def jpeg():
    file = io.BytesIO()
    Image.new("RGB", (96, 64), "red").save(file, "JPEG")
    return file.getvalue()


@pytest.fixture
def commons():
    with Commons() as commons:
        for sample in LISTED:
            commons.add_photo(sample.file, jpeg(), "<a href='x'>Zoë</a> &amp; co", "CC BY 4.0")
        yield commons


def test_photos_and_plain_credits_are_kept_within_the_rate_limit(commons, home):
    assert FIRST.credit() is None
    fetch_samples(LISTED, commons.url)
    assert [sample.credit() for sample in LISTED] == [Credit(author="Zoë & co", licence="CC BY 4.0")] * len(LISTED)
    assert FIRST.photo.is_relative_to(home)
    assert FIRST.photo.read_bytes() == jpeg()
    assert len(commons.api_requests) + len(commons.file_requests) <= 10
    assert "zslengine" in commons.api_requests[0]["agent"]


def test_every_listed_file_is_a_known_photo_of_commons(real_data):
    with Commons() as commons:
        commons.add_folder(real_data / "free-photos")
        fetch_samples(LISTED, commons.url)
    assert all(sample.credit().licence for sample in LISTED)


def test_no_network_is_said_plainly():
    with pytest.raises(UserError, match=r"cannot be reached\. Sample birds need a network once"):
        fetch_samples(LISTED, f"http://127.0.0.1:{free_port()}")
    assert FIRST.credit() is None


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (too_many_requests("60"), "is busy"),
        ((403, HTML, b""), "refused with status 403"),
        ((200, HTML, b"<h1>Sign in</h1>"), "did not answer as Commons does"),
    ],
)
def test_a_bad_answer_names_its_cause(commons, answer, message):
    commons.script = [answer]
    with pytest.raises(UserError, match=message):
        fetch_samples(LISTED, commons.url)


def test_a_deleted_or_unlicensed_file_is_named_and_the_rest_arrive(commons):
    del commons.pages[f"File:{FIRST.file}"]
    commons.add_photo(SECOND.file, jpeg(), "Someone", "")
    with pytest.raises(UserError, match=f"{FIRST.title}.*{SECOND.title}"):
        fetch_samples(LISTED, commons.url)
    assert [sample for sample in LISTED if sample.credit() is None] == [FIRST, SECOND]


@pytest.mark.parametrize(
    ("content", "message"), [(b"<html>", "is no photo"), (bytes(5000), "too much")], ids=["page", "huge"]
)
def test_what_is_no_sample_is_not_kept_and_earlier_ones_are(commons, monkeypatch, content, message):
    monkeypatch.setattr(module, "MOST_BYTES", 4000)
    commons.add_photo(SECOND.file, content, "Someone", "CC0")
    with pytest.raises(UserError, match=message):
        fetch_samples([FIRST, SECOND], commons.url)
    assert FIRST.credit()
    assert not SECOND.photo.exists()


def test_a_photo_without_its_credit_counts_as_not_fetched(commons):
    fetch_samples([FIRST], commons.url)
    FIRST.photo.with_suffix(".json").write_text("{")
    assert FIRST.credit() is None
