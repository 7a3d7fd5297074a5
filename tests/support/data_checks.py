"""What the tests of every reader share."""

import numpy as np

SAVED_AS = {
    "Windows line ends": lambda text: text.replace("\n", "\r\n").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "tabs": lambda text: text.replace(" ", "\t").encode(),
    "empty lines and trailing spaces": lambda text: text.replace("\n", "  \n\n").encode(),
    "backslashes": lambda text: text.replace("/", "\\").encode(),
}


def assert_same(dataset, expected):
    assert (dataset.name, dataset.classes, dataset.paths) == (expected.name, expected.classes, expected.paths)
    for name in ("labels", "boxes", "keypoints", "attributes", "features"):
        np.testing.assert_array_equal(getattr(dataset, name), getattr(expected, name))


def named(split, flags):
    return {name for name, flag in zip(split.classes, flags, strict=True) if flag}


def class_of_each_photo(dataset):
    return [dataset.classes[label] for label in dataset.labels]
