import time

import pytest

from tests.downloads.imitation import CONTACT, HTML, api_error, too_many_requests
from zslengine.core.errors import UserError
from zslengine.core.progress import SILENT
from zslengine.data.articles import read_articles
from zslengine.data.downloads import subjects, wikipedia
from zslengine.data.downloads.articles import fetch_articles
from zslengine.data.remembered import remembered_articles
from zslengine.pipelines.downloads import DownloadRequest

BIRDS = ["010.Red_winged_Blackbird", "017.Cardinal", "073.Blue_Jay"]
TITLES = ["Red-winged blackbird", "Northern cardinal", "Blue jay"]


@pytest.fixture
def fetch(server, into):
    for title in TITLES:
        server.add_page(title)

    def fetch(classes=BIRDS, contact=CONTACT, **options):
        return fetch_articles(classes, into, contact=contact, mirror=server.url, **options)

    return fetch


def asked(server):
    return [request["titles"] for request in server.api_requests]


def test_articles_arrive_readable_and_credited(server, fetch):
    report = fetch()
    assert report.findings == []
    texts = read_articles(report.folder, BIRDS)
    assert [text.strip() for text in texts] == [server.pages[title]["extract"] for title in TITLES]
    credit = (report.folder / "CREDITS.md").read_text()
    assert "CC BY-SA" in credit
    assert "index.php?title=Northern+cardinal&oldid=1001" in credit


def test_requests_name_the_operator_and_keep_their_distance(server, fetch, monkeypatch):
    monkeypatch.setattr(wikipedia, "SECONDS_BETWEEN_REQUESTS", 0.1)
    fetch()
    assert all(f"({CONTACT})" in request["agent"] and request["maxlag"] == "5" for request in server.api_requests)
    assert server.api_requests[2]["at"] - server.api_requests[0]["at"] >= 0.2


@pytest.mark.parametrize("contact", ["", "me", "a@example.org\nCookie: 1", "zoë@example.org"])
def test_nothing_is_asked_without_a_usable_contact(server, fetch, contact):
    with pytest.raises(UserError, match="your own email"):
        fetch(contact=contact)
    assert server.api_requests == []


def test_problems_are_listed_and_not_guessed_at(server, fetch):
    server.add_page("Robin", "Robin is:", "Topics referred to by the same term", disambiguation="")
    server.add_page("Sea gull", "Sea gull is a common name for several birds:", "")
    server.add_page("Sayornis", description="Genus of birds")
    server.add_page("Seahawk", "The Seahawk is named after a bird.", "Naval helicopter")
    server.add_page("Black-necked grebe")
    server.add_page("Rosy finch")
    server.redirects = {"Eared grebe": "Black-necked grebe", "Jaybird": "Blue jay", "Rosy-finch": "Rosy finch"}
    expected = {
        "Snark": ("missing", "no article"),
        "Odd [bird]": ("missing", "no article"),
        "fr:Merle": ("missing", "no article"),
        "Robin": ("ambiguous", "several meanings"),
        "Sea_Gull": ("ambiguous", "several meanings"),
        "Sayornis": ("doubtful", "genus or family"),
        "Seahawk": ("doubtful", "not seem to be about a bird"),
        "Eared_Grebe": ("doubtful", 'redirects to "Black-necked grebe"'),
        "Jaybird": ("doubtful", "also the article of 073.Blue_Jay"),
        "073.Blue_Jay": ("doubtful", "also the article of Jaybird"),
    }
    report = fetch([*expected, "Rosy-finch"])
    assert {found.name: found.verdict for found in report.findings} == {
        name: verdict for name, (verdict, _) in expected.items()
    }
    assert all(expected[found.name][1] in found.reason for found in report.findings)
    assert report.summary == "6 of 11 classes have an article, 5 doubtful."
    assert len(list(report.folder.glob("*.txt"))) == 6


def test_a_list_of_mammals_is_not_expected_to_be_birds(server, fetch):
    server.add_page("Grizzly bear", "The grizzly bear is a brown bear.", "Subspecies of brown bear")
    assert fetch(["grizzly+bear"]).findings == []


def test_a_title_replaces_one_article_and_stays_chosen(server, fetch):
    fetch()
    server.add_page("Steller's jay")
    folder = fetch(titles={"073.Blue_Jay": "Steller's jay"}).folder
    fetch()
    assert asked(server) == [*TITLES, "Steller's jay"]
    (folder / "073.Blue_Jay.txt").unlink()
    fetch()
    assert "Steller" in read_articles(folder, BIRDS)[2]
    assert "Blue+jay" not in (folder / "CREDITS.md").read_text()


def test_a_mistyped_title_changes_nothing_and_is_forgotten(server, fetch):
    assert fetch(titles={BIRDS[2]: "Blue jya"}).lacking == BIRDS[2:]
    report = fetch()
    assert report.findings == []
    before = {file: file.read_bytes() for file in report.folder.iterdir()}
    report = fetch(titles={BIRDS[2]: "Blue jya"})
    assert [found.reason for found in report.findings] == ['There is no article "Blue jya". "Blue jay" is kept.']
    assert {file: file.read_bytes() for file in report.folder.iterdir()} == before
    assert fetch().findings == []


@pytest.mark.usefixtures("fetch")
def test_a_class_lists_articles_are_remembered_once_whole_and_for_its_classes_alone(server, into, tmp_path):
    cub = DownloadRequest(items=[]).classes()
    for classes, folder in (([*BIRDS, "Snark"], None), (BIRDS, into / "articles")):
        (tmp_path / "classes.txt").write_text("\n".join(classes))
        request = DownloadRequest(items=["articles"], contact=CONTACT, class_list=tmp_path / "classes.txt")
        request.fetch_articles(into, server.url, SILENT)
        assert remembered_articles("own", classes) == folder
        assert remembered_articles("CUB", cub) is None
    assert remembered_articles("NABirds", BIRDS[:2]) == into / "articles"


def test_the_users_own_text_is_never_replaced(fetch, into):
    fetch(BIRDS[:1])
    (into / "articles" / f"{BIRDS[0]}.txt").write_text("Edited.")
    (into / "articles" / "cardinal.TXT").write_text("Written.")
    report = fetch(titles={BIRDS[0]: "Blue jay"})
    assert read_articles(report.folder, BIRDS)[:2] == ["Edited.", "Written."]
    assert [found.name for found in report.findings if "your own text" in found.reason] == BIRDS[:1]


def test_a_class_name_cannot_place_a_file_elsewhere(fetch, into):
    name = "../Jay/Blue"
    folder = fetch([name], titles={name: "Blue jay"}).folder
    assert [file.parent for file in into.rglob("*.txt")] == [folder]
    assert "Blue jay" in read_articles(folder, [name])[0]


@pytest.mark.parametrize("refusal", [too_many_requests("1"), api_error("maxlag", **{"Retry-After": "1"})])
def test_retry_after_is_honoured(server, fetch, refusal):
    server.script, start = [refusal], time.monotonic()
    assert fetch().findings == []
    assert server.api_requests[0]["at"] - start >= 1


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ([too_many_requests("3600")], "60 minutes"),
        ([too_many_requests("soon")] * 6, "busy 6 times"),
        ([(403, HTML, b"<p>Set a user agent")], "status 403"),
        ([(200, HTML, b"<p>Sign in")], "did not answer as"),
        ([(200, {}, b'{"query": {"pages": [{"ns": 0}]}}')], "did not answer as"),
        ([api_error("readonly")], "readonly"),
    ],
)
def test_a_failure_is_explained_and_the_next_attempt_continues(server, fetch, answers, cause):
    server.script = [None, *answers]
    with pytest.raises(UserError, match=cause):
        fetch()
    assert fetch().findings == []
    assert asked(server) == TITLES


def test_real_articles_are_judged_by_their_text_alone(real_data):
    pages = {
        int(file.name[:3]): wikipedia.Page(
            title=file.stem, revision=1, text=file.read_text("utf-8"), description="", is_disambiguation=False
        )
        for file in (real_data / "wikipedia" / "cased").glob("*.txt")
    }
    assert {number for number, page in pages.items() if subjects.is_list_of_meanings(page)} == {62, 101}
    del pages[62], pages[101]
    groups = {number for number, page in pages.items() if subjects.is_about_a_group(page)}
    assert groups == {17, 44, 91, 92, 103, 110, 137}
    assert [number for number, page in pages.items() if not subjects.is_about_birds(page)] == []
