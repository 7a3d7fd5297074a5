from dataclasses import replace

import numpy as np
import pytest

from zslengine.birds.marks.vocabulary import COLUMN_OF, Mark, agreeing, mark_support
from zslengine.birds.phrases.parser import MAX_CHARACTERS, visual_phrases
from zslengine.birds.phrases.storage import read_texts
from zslengine.core.errors import UserError
from zslengine.core.progress import SILENT
from zslengine.data.articles import read_articles
from zslengine.data.benchmarks.cub import read_cub
from zslengine.jobs.request import Request
from zslengine.methods.phrases.model import PhrasesModel
from zslengine.pipelines.training.launch import train_here
from zslengine.store.catalogue import built_in, marks_of
from zslengine.store.tables import read_split


@pytest.fixture(scope="module")
def describer():
    return PhrasesModel(built_in("phrases"))


def test_unseen_attributes_never_reach_the_text_model(cub, articles, tiny_backbone, tmp_path, monkeypatch):
    monkeypatch.setattr("zslengine.data.anatomy.MISSING_BELOW", 0)  # on random weights, the detector is sure of no part
    table = cub / "attributes/class_attribute_labels_continuous.txt"

    def learned(workspace):
        monkeypatch.setenv("ZSL_HOME", str(tmp_path / workspace))  # a fresh one, so that the marks are trained anew
        run = train_here(Request(method="phrases", data=cub, articles=articles, backbone=tiny_backbone), None, SILENT)
        return run, [(each.folder / "weights.safetensors").read_bytes() for each in (run, marks_of(run))]

    def reverse(rows):
        attributes = np.loadtxt(table)
        attributes[rows] = attributes[rows, ::-1]
        np.savetxt(table, attributes, fmt="%.2f")

    run, first = learned("first")
    classes, unseen = read_split(run).classes, read_split(run).unseen
    read = [visual_phrases(article) for article in read_articles(articles, classes)]
    assert read_texts(run).phrases == [[replace(phrase, cues=()) for phrase in own] for own in read]
    reverse(unseen)
    assert learned("second")[1] == first
    reverse(~unseen)
    assert learned("third")[1] != first


def test_it_trains_again_from_what_is_built_in():
    again = train_here(Request(method="phrases"), None, SILENT)
    assert again.metrics["zsl"] == pytest.approx(built_in("phrases").metrics["zsl"], abs=0.2)
    assert marks_of(again) == built_in("marks")


def test_another_split_takes_neither_the_parts_nor_the_marks_of_this_one():
    run = train_here(Request(method="phrases", split="sce"), None, SILENT)
    assert (run.manifest.settings["features"], marks_of(run)) == ("whole", None)
    assert "mark_weight had no effect" in run.manifest.notes[-1]


def test_shuffled_articles_recognise_by_chance(real_data):
    request = Request(method="phrases", settings={"control": ["shuffled"]})
    with pytest.raises(UserError, match="--articles"):
        train_here(request, None, SILENT)
    with_articles = request.model_copy(update={"articles": real_data / "wikipedia/tokenised"})
    assert train_here(with_articles, None, SILENT).metrics["zsl"] < 8


@pytest.mark.parametrize("colour", ["yellow", "red", "blue"])
def test_a_phrase_finds_seen_birds_that_have_it(describer, real_data, colour):
    cub = read_cub(real_data / "cub-crops")
    has_it = agreeing(mark_support(cub.attributes))[:, COLUMN_OF[Mark("breast", "colour", colour)]]
    ranked = describer.rank(describer.describe(f"{colour} breast"), len(describer.split.paths))["photos"]
    best = [photo for photo in ranked if photo["seen"]][:20]
    assert np.mean([has_it[cub.classes.index(photo["class"])] for photo in best]) >= max(0.5, 4 * has_it.mean())


def test_the_ranking_keeps_to_unseen_species_on_request(describer):
    ranked = describer.rank(describer.describe("black crown"), 60, unseen_only=True)
    assert (len(ranked["photos"]), len(ranked["species"])) == (60, 50)
    assert not any(entry["seen"] for entry in ranked["photos"] + ranked["species"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "nothing visual"), ("It migrates to Brazil.", "nothing visual"), ("red bill " * MAX_CHARACTERS, "limit")],
    ids=["empty", "not visual", "too long"],
)
def test_a_useless_description_is_refused(describer, text, cause):
    with pytest.raises(UserError, match=cause):
        describer.describe(text)
