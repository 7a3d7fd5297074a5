import pytest

from zslengine.core.redaction import HIDDEN, has_path, without_paths


@pytest.mark.parametrize(
    ("sentence", "path"),
    [
        ("{} has no photos.", "/home/ann/cub"),
        ("Train it again, or delete {}.", "/Users/ann/Library/Application Support/zslengine/runs/a"),
        ("No such file: '{}'", "/srv/my old birds/a.jpg"),
        ("inductive, {}, frozen", "~/models/dino"),
        ("a backbone ({})", "../models/dino"),
        ("Saved in {}", r"C:\Users\Ann Lee\birds"),
        ("Saved in {}", r"\\store\birds"),
    ],
)
def test_a_path_goes_and_the_sentence_stays(sentence, path):
    assert without_paths(sentence.format(path)) == sentence.format(HIDDEN)


@pytest.mark.parametrize(
    "text",
    [
        "facebook/dinov2-small on crops",
        "black and/or white, 1 / 2",
        "017.Cardinal/Cardinal_0001.jpg",
        "https://example.org/a/b",
        "<b>Gull</b>",
    ],
)
def test_other_slashes_are_not_paths(text):
    assert not has_path(text)
