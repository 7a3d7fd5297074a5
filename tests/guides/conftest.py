import pytest

from tests.support.guides import BIRDS, DESCRIPTIONS, STRANGER, StoredGrounder, write_empty_photo, write_photos
from tests.support.tiny_image_text import write_image_text_model
from zslengine.pipelines.guides.additions import add_to_guide
from zslengine.pipelines.guides.readings import PhotoReader


@pytest.fixture
def grounder(monkeypatch):
    monkeypatch.setattr(PhotoReader, "grounder", stand_in := StoredGrounder())
    return stand_in


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    return write_image_text_model(tmp_path_factory.mktemp("image-text"))


@pytest.fixture
def texts(tmp_path):
    (folder := tmp_path / "texts").mkdir()
    for name, text in DESCRIPTIONS.items():
        (folder / f"{name}.txt").write_text(text)
    return folder


@pytest.fixture
def examples(tmp_path):
    for name, of_cub in BIRDS.items():
        write_photos(tmp_path / "examples" / name, of_cub, range(10, 13))
    return tmp_path / "examples"


@pytest.fixture
def garden(grounder, texts, examples):
    return add_to_guide("garden", articles=texts, photos=examples, model="none").guide


@pytest.fixture
def trip(tmp_path):
    """Five photos of each listed species and of an unlisted one, one with no bird and one that is damaged."""
    folder = tmp_path / "trip"
    for name, of_cub in (BIRDS | {"stranger": STRANGER}).items():
        write_photos(folder / name, of_cub, range(5))
    write_empty_photo(folder / "empty.png")
    (folder / "broken.jpg").write_bytes(b"not a photo")
    (folder / "notes.txt").write_text("a fine day")
    return folder
