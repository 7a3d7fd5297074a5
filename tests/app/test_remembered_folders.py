"""Giving one data set's folder leaves every other's as it was."""

import shutil
from functools import partial

import pytest

from tests.support import toy_formats
from tests.support.own_data import write_own_data
from tests.support.own_runs import own_run
from tests.support.run_pages import open_run_page, texts
from zslengine.analysis.photo_files import photos_folder
from zslengine.core.files import write_json
from zslengine.core.sources import remember_source
from zslengine.store.catalogue import built_in


@pytest.fixture
def open_page(monkeypatch):
    return partial(open_run_page, monkeypatch)


def field(page, label):
    return next(own for own in page.text_input if own.label == label)


def give(page, label, folder):
    assert not field(page, label).input(str(folder)).run().exception


@pytest.mark.parametrize("is_released", [False, True])
def test_each_data_set_keeps_its_folders(open_page, cub, articles, home, tmp_path, is_released):
    folders = {"data": cub, "articles": articles, "split_lists": tmp_path}
    labels = ["Data folder", "Articles folder", "Proposed Split lists"]
    for source, folder in folders.items() if is_released else ():
        write_json(home / f"sources/{source}.json", str(folder))
    form = open_page("train", own_data="true", **{"aibe.semantics": "text"})
    for label, folder in zip(labels, folders.values(), strict=True) if not is_released else ():
        give(form, label, folder)

    birds = toy_formats.write_nabirds(tmp_path / "nabirds")
    features = toy_formats.write_xlsa17(tmp_path / "features", "CUB")
    for other in (write_own_data(tmp_path / "mine"), tmp_path / "mistyped", features, birds):
        give(form, "Data folder", other)
        assert photos_folder(built_in("aibe")) == cub
    assert field(form, "Articles folder").value == ""
    give(form, "Articles folder", tmp_path / "of-nabirds")
    give(form, "Proposed Split lists", tmp_path / "lists-of-nabirds")

    give(form, "Data folder", cub)
    assert [field(form, label).value for label in labels] == list(map(str, folders.values()))
    give(form, "Data folder", copy := shutil.copytree(cub, tmp_path / "copy"))
    assert photos_folder(built_in("aibe")) == copy
    remember_source("data", cub)  # as the Parts page or a download does
    open_page("train", own_data="true")
    assert photos_folder(built_in("aibe")) == cub


def test_own_data_that_has_moved_is_given_once_and_hidden_from_visitors_after_another(
    open_page, tmp_path, tiny_backbone, monkeypatch
):
    run = own_run("aibe", data := write_own_data(tmp_path / "data"), "mine", backbone=tiny_backbone)
    form = open_page("train", own_data="true")
    give(form, "Data folder", moved := data.rename(tmp_path / "moved"))
    give(form, "Data folder", write_own_data(tmp_path / "other", classes=5))
    assert photos_folder(run) == moved
    monkeypatch.setenv("ZSL_VISITORS", "1")
    assert "Photos: from the data folder" not in texts(open_page("embeddings", run="mine").caption)


def test_terms_asks_for_the_articles_in_place(open_page, real_data):
    page = open_page("terms", term="yellow", part="breast")
    assert "needs the articles" in texts(page.info)
    give(page, "Articles folder", real_data / "wikipedia/tokenised")
    assert "needs the articles" not in texts(page.info)
