"""The Photo page says what the run that names the species has seen of the unseen ones."""

import pytest

from tests.support.run_pages import open_run_page, texts
from tests.support.runs import copy_of
from zslengine.core.sources import remember_source
from zslengine.data.splits import Role
from zslengine.store.catalogue import built_in
from zslengine.store.tables import read_split


@pytest.mark.parametrize(("inductive_run", "saw_them"), [(None, True), ("transport", False), ("aibe", False)])
def test_it_says_whether_the_naming_run_saw_the_test_photos(real_data, home, monkeypatch, inductive_run, saw_them):
    remember_source("data", real_data / "cub-crops")
    split = read_split(built_in("transport"))
    choices = {"photo": next(split.paths[row] for row in split.rows(Role.TEST_UNSEEN) if "Evening" in split.paths[row])}
    if inductive_run:
        choices["using"] = copy_of(inductive_run, home, "mine", transductive=False).name
    captions = texts(open_run_page(monkeypatch, "photo", **choices).caption)
    assert ("also saw its test photos without labels, including those under *Data set*" in captions) == saw_them
    assert ("training saw its photos without labels" in captions) == saw_them
    assert ("known from its description alone" in captions) != saw_them
