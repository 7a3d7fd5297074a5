"""Generated stand-ins in every format but CUB's own, which is in toy_data. Each writer returns its folder.

Each has eight classes of five photos, and every split finds unseen ones among them, except SCE in xlsa17's CUB.
The features are a linear map of the class's attributes or term weights, plus noise, so a method can learn from them.
"""

import uuid

import numpy as np
from PIL import Image, ImageDraw
from scipy.io import loadmat, savemat

from tests.support import toy_data
from tests.support.toy_data import COLOURS, PHOTOS_PER_CLASS
from zslengine.data.benchmarks.classes import UNSEEN_CLASSES

# Class folders. The first two are unseen in the Proposed Split; in the Standard Split, the next two of AwA2 are.
FOLDERS = {
    "AwA2": ["sheep", "blue+whale", "pig", "giant+panda", "mole", "beaver", "antelope", "grizzly+bear"],
    "SUN": ["a/alley", "a/archive", "b/barn", "b/bar", "c/cottage", "f/factory/indoor", "a/abbey", "z/zoo"],
    "CUB": toy_data.CLASSES,
}
# Class numbers with photos, for NABirds and for the part features.
NUMBERS = {"NABirds": [1, 2, 3, 4, 5, 6, 7, 23], "CUB": [1, 2, 3, 4, 5, 7, 161, 162]}
_ATTRIBUTE_COUNTS = {"CUB": 312, "AwA2": 85, "SUN": 102}
_MAKERS_FOLDERS = {
    "CUB": "/BS/work/CUB_200_2011/images/",
    "AwA2": "/BS/work/Animals_with_Attributes2//JPEGImages/",
    "SUN": "/BS/work/SUN/images/",
}


def class_names(name):
    return [folder[2:].replace("/", "_") if name == "SUN" else folder for folder in FOLDERS[name]]


def write_awa2(root):
    _write_class_folders(root / "JPEGImages", "AwA2")
    write_table(root / "classes.txt", [(f"{key:6}", name) for key, name in enumerate(FOLDERS["AwA2"], start=1)])
    write_table(root / "predicate-matrix-continuous.txt", _attributes("AwA2", 8))
    return root


def write_sun(root):
    """The photos alone, as in SUNAttributeDB_Images.tar.gz: attributes come from xlsa17."""
    _write_class_folders(root / "images", "SUN")
    return root


def write_xlsa17(folder, name="CUB", width=12):
    """It lists the photos of write_cub, write_awa2 or write_sun, with its classes in another order."""
    names = class_names(name)[::-1]
    unseen = UNSEEN_CLASSES[name]["ps"]
    if name == "CUB":
        unseen = {label for label in names if int(label[:3]) in unseen}
    names += sorted(unseen - set(names))  # the data set is recognised by these
    attributes = _attributes(name, len(names))
    attributes /= np.linalg.norm(attributes, axis=1, keepdims=True)
    labels = np.repeat([names.index(label) for label in class_names(name)], PHOTOS_PER_CLASS)
    rows = np.arange(1, len(labels) + 1, dtype=np.uint16)[:, None]
    hidden, last = np.isin(names, list(unseen))[labels], rows[:, 0] % PHOTOS_PER_CLASS == 0

    folder.mkdir(parents=True, exist_ok=True)
    files = cells(_MAKERS_FOLDERS[name] + path for path in _paths(name))
    savemat(
        folder / "res101.mat",
        {
            "features": _features(attributes, labels, width).T,
            "labels": np.uint8(labels[:, None] + 1),
            "image_files": files,
        },
    )
    lists = {
        "trainval_loc": rows[~hidden & ~last],
        "test_seen_loc": rows[~hidden & last],
        "test_unseen_loc": rows[hidden],
    }
    savemat(folder / "att_splits.mat", {"allclasses_names": cells(names), "att": attributes.T, **lists})
    return folder


def write_nabirds(root, leaves=None):
    """`leaves` are those with photos, for a folder that already has a classes.txt and a hierarchy.txt."""
    if leaves is None:
        # Species n has the id n + 1 and the leaf 1000 + n. Species 1 has a second plumage.
        species = [(number + 1, 1, f"Bird {number}") for number in range(1, 405)]
        plumages = [(1000 + number, number + 1, f"Bird {number} (Adult)") for number in range(1, 405)]
        nodes = [(1, 0, "Ducks, Geese, and Swans"), *species, (1000, 2, "Bird 1 (Juvenile)"), *plumages]
        write_table(root / "classes.txt", [(0, "Birds"), *((key, name) for key, _, name in nodes)])
        write_table(root / "hierarchy.txt", [(key, parent) for key, parent, _ in nodes])
        leaves = [1000 + number for number in NUMBERS["NABirds"] for _ in range(PHOTOS_PER_CLASS)]
        leaves[0] = 1000
    random = np.random.default_rng(0)
    photos = [(uuid.UUID(bytes=random.bytes(16)), leaf) for leaf in leaves]
    paths = [f"{leaf:04}/{key.hex}.jpg" for key, leaf in photos]
    for path, leaf in zip(paths, leaves, strict=True):
        _write_photo(root / "images" / path, leaf, random)
    write_table(root / "images.txt", [(key, path) for (key, _), path in zip(photos, paths, strict=True)])
    write_table(root / "image_class_labels.txt", photos)
    write_table(root / "bounding_boxes.txt", [(key, 10, 12, 45, 30) for key, _ in photos])
    write_table(root / "photographers.txt", [(key, f"Zoë {leaf}") for key, leaf in photos])
    write_table(root / "parts/part_locs.txt", [(key, at, 12 + 4 * at, 27, 1) for key, _ in photos for at in range(11)])
    return root


def write_part_features(folder, name="CUB", layout="pfc", width=4):
    """`layout` is "pfc" (seen and unseen classes apart) or "cnn" (one table). `width` is that of one part."""
    count, parts, easy = (200, 7, "") if name == "CUB" else (404, 6, "_easy")
    random = np.random.default_rng(0)
    weights = random.uniform(size=(count, 20))
    numbers = random.permutation(np.repeat(NUMBERS[name], PHOTOS_PER_CLASS))
    folder.mkdir(parents=True, exist_ok=True)
    savemat(folder / "20D_TFIDF.mat", {"PredicateMatrix": weights})
    savemat(folder / "image_class_labels.mat", {"imageClassLabels": np.c_[1 : len(numbers) + 1, numbers]})
    for seed, (split, suffix) in enumerate((("scs", easy), ("sce", "_hard"))):
        features = _features(weights, numbers - 1, parts * width, seed)
        if layout == "cnn":
            savemat(folder / f"cnn_feat_{parts}part_DET{suffix}.mat", {"cnn_feat": features.T})
            continue
        order = np.argsort(numbers, kind="stable")
        hidden = np.isin(numbers[order], list(UNSEEN_CLASSES[name][split]))
        savemat(folder / f"pfc_feat_train{suffix}.mat", {"pfc_feat": features[order][~hidden]})
        savemat(folder / f"pfc_feat_test{suffix}.mat", {"pfc_feat": features[order][hidden]})
    return folder


def change_mat(file, **changes):
    """Each change is a function of the variable's value, or None to remove the variable."""
    variables = {name: value for name, value in loadmat(file).items() if not name.startswith("__")}
    changed = {name: change(variables[name]) for name, change in changes.items() if change}
    savemat(file, {name: value for name, value in variables.items() if name not in changes} | changed)


def cells(strings):
    return np.array(list(strings), object)[:, None]


def write_table(file, rows):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(" ".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")


def _paths(name):
    return [f"{folder}/{index}.jpg" for folder in FOLDERS[name] for index in range(PHOTOS_PER_CLASS)]


def _attributes(name, count):
    return np.random.default_rng(0).uniform(0, 100, (count, _ATTRIBUTE_COUNTS[name])).round(2)


def _features(semantics, labels, width, seed=0):
    random = np.random.default_rng(seed)
    centres = semantics @ random.normal(size=(semantics.shape[1], width))
    return centres[labels] + random.normal(scale=0.05, size=(len(labels), width))


def _write_class_folders(images, name):
    random = np.random.default_rng(0)
    for row, path in enumerate(_paths(name)):
        _write_photo(images / path, row // PHOTOS_PER_CLASS, random)


def _write_photo(file, label, random):
    image = Image.fromarray(random.integers(90, 160, (60, 80, 3), dtype=np.uint8))
    ImageDraw.Draw(image).ellipse([10, 12, 55, 42], fill=list(COLOURS.values())[label % len(COLOURS)])
    file.parent.mkdir(parents=True, exist_ok=True)
    image.save(file)
