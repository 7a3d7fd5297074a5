import json
import shutil

import pytest

from tests.support.toy_data import CLASSES, COLOURS
from zslengine.core.errors import UserError
from zslengine.core.progress import SILENT
from zslengine.data.articles import read_articles
from zslengine.data.captions import read_captions
from zslengine.data.corpus import read_corpus
from zslengine.data.splits import Role
from zslengine.jobs.request import Request
from zslengine.methods.reader.model import ReaderModel
from zslengine.methods.reader.words.looks import coloured_sentences, learn_looks, tokens_of
from zslengine.pipelines.training.launch import train_here
from zslengine.pipelines.training.planner import make_plan
from zslengine.store.tables import read_split


@pytest.fixture
def asked(cub, articles, captions, tiny_backbone, monkeypatch):
    monkeypatch.setattr("zslengine.data.anatomy.MISSING_BELOW", 0)  # on random weights, the detector is sure of no part
    settings = {"text_encoder": ["none"], "epochs": ["2"]}
    return Request(
        method="reader", data=cub, articles=articles, captions=captions, backbone=tiny_backbone, settings=settings
    )


def further_species(folder, cub, name):
    shutil.copytree(cub / "images" / CLASSES[0], folder / "images" / name)
    (folder / "articles").mkdir()
    (folder / "articles" / f"{name}.txt").write_text("It has a red belly and lives by the sea.", encoding="utf-8")
    return folder


def test_only_the_training_photos_captions_reach_training(asked, tmp_path):
    asked.more_species = further_species(tmp_path / "more", asked.data, "Sea bird")

    def learnt(request=asked):
        run = train_here(request, None, SILENT)
        return run, [(run.folder / file).read_bytes() for file in ("weights.safetensors", "words.json")]

    def rewrite(*roles):
        for row in split.rows(*roles):
            file = (asked.captions / "text" / split.paths[row]).with_suffix(".txt")
            file.write_text("a zebra bird with a white crown\n" * 9, encoding="utf-8")

    run, first = learnt()
    split = read_split(run)
    assert "Sea bird" in ReaderModel(run).fitted.matcher.known.names
    assert not {"004.Yellow_Bird", "012.Pink_Bird"} & set(ReaderModel(run).fitted.matcher.known.names)
    assert any("captions" in note for note in run.manifest.notes)
    assert any("1 further species" in note for note in run.manifest.notes)

    rewrite(Role.TEST_UNSEEN, Role.TEST_SEEN)
    again, second = learnt()
    assert second == first
    assert again.metrics["linked_phrases"] != run.metrics["linked_phrases"]  # so they were read, for the figures alone
    assert learnt(asked.model_copy(update={"settings": asked.settings | {"control": ["shuffled"]}}))[1] != first
    rewrite(Role.TRAIN)
    assert b"zebra" in learnt()[1][1]


def test_what_it_lacks_is_refused_before_training(asked, tmp_path):
    def refused(cause, **changes):
        with pytest.raises(UserError, match=cause):
            make_plan(asked.model_copy(update=changes))

    refused("--captions", captions=None)
    refused("--articles", articles=None)
    refused("no .jsonl file", corpus=tmp_path)
    refused("no photos in images", more_species=tmp_path)
    refused("which the split has too", more_species=further_species(tmp_path / "more", asked.data, "Yellow bird"))
    refused("no use for --captions", method="eszsl", settings={})
    shutil.rmtree(asked.captions / "text" / CLASSES[1])
    refused(f"lacks {CLASSES[1]}")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_captions_are_read_as_they_are_saved(tmp_path, encoding):
    (tmp_path / "text_c10" / "a").mkdir(parents=True)
    (tmp_path / "text_c10/a/1.txt").write_bytes("red\ufffd\ufffdwings\r\n\r\n a long bill \r\n".encode(encoding))
    (captions,) = read_captions(tmp_path, ["a/1.jpg"])
    assert [caption.split() for caption in captions] == [["red", "wings"], ["a", "long", "bill"]]


def test_a_corpus_gives_each_class_the_article_of_its_title(tmp_path):
    lines = [json.dumps({"title": own, "text": f"It is {own}.\u2028"}, ensure_ascii=False) for own in COLOURS.values()]
    (tmp_path / "all.jsonl").write_text("\r\n".join(lines), encoding="utf-8-sig")
    (tmp_path / "cub_titles.tsv").write_text(f"class\ttitle\r\n{CLASSES[0]}\tblue\r\n", encoding="utf-8")
    assert read_articles(tmp_path, CLASSES[:1]) == ["It is blue."]
    with pytest.raises(UserError, match=f"no article for {CLASSES[1]}"):
        read_articles(tmp_path, CLASSES[:2])
    (tmp_path / "more.jsonl").write_text('{"title": "green"}', encoding="utf-8")
    with pytest.raises(UserError, match=r"Line 1 of .*more\.jsonl"):
        read_corpus(tmp_path)


def test_headings_teach_which_sentences_are_about_looks():
    articles = [
        f"A bird.\n\n\nDescription\nIts wings are {own}.\n\n\nBreeding\nIts eggs are {own}." for own in COLOURS.values()
    ]
    weights = learn_looks(*([own for text in kind for own in tokens_of(text)] for kind in coloured_sentences(articles)))
    assert weights["wings"] > 0 > weights["eggs"]
