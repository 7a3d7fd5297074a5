import colorsys

import numpy as np
import pytest
import torch
from PIL import Image

from zslengine.birds.anatomy import ALL_PARTS, ANATOMIES
from zslengine.birds.marks.colours import to_lab
from zslengine.birds.marks.evidence import gather_evidence
from zslengine.birds.marks.reader import MarkReader
from zslengine.birds.marks.recolouring import Paint, can_turn, hue_turned, region_mask, tinted
from zslengine.birds.marks.swatches import SWATCH_SIDE, paint_swatches
from zslengine.birds.marks.vocabulary import MARKS, TRAITS, colour_trait, named_marks
from zslengine.birds.parts.detector import Detections
from zslengine.core.progress import SILENT
from zslengine.methods.marks.spec import MarksSettings
from zslengine.methods.marks.training import fit_calibration, own_colours, train_mark_reader

CPU, ANATOMY, SIDE = torch.device("cpu"), ANATOMIES["CUB"], 64
PLUMAGE = {"red": (200, 30, 30), "brown": (120, 85, 50), "white": (240, 240, 240), "black": (15, 15, 15)}


def birds(species):
    """Plain birds with keypoints on a grid. The backbone's features tell the species and nothing else."""
    grid = [(0.125 + 0.25 * (at % 4), 0.125 + 0.25 * (at // 4), 1) for at in range(len(ANATOMY.keypoints))]
    keypoints = np.tile(grid, (len(species), 1, 1))
    keypoints[:, [name.startswith("right") for name in ANATOMY.keypoints], 2] = 0
    parts = ANATOMY.part_boxes(keypoints, np.tile([0.0, 0, SIDE, SIDE], (len(species), 1)))
    whole = torch.eye(len(PLUMAGE))[[list(PLUMAGE).index(name) for name in species]]
    images = [Image.new("RGB", (SIDE, SIDE), PLUMAGE[name]) for name in species]
    return images, whole, whole[:, None, None].expand(-1, 4, 4, -1), Detections(keypoints, parts, parts)


def colours_named(marks):
    return {part: MARKS[named_marks(marks.probabilities)[0, colour_trait(part)]].value for part in ALL_PARTS}


@pytest.fixture(scope="module")
def reader():
    species = list(PLUMAGE) * 32
    support = np.array([[mark.value == name for mark in MARKS] for name in species], float)
    pieces = [Image.new("RGB", (SWATCH_SIDE, SWATCH_SIDE), PLUMAGE[name]) for name in species * 2]
    swatches = paint_swatches(pieces, np.random.default_rng(0), CPU)
    settings = MarksSettings(epochs=60, width=32, learning_rate=0.03)
    evidence = gather_evidence(*birds(species))
    trained = train_mark_reader(evidence, support, swatches, settings, name="Marks", seed=0, progress=SILENT)
    return MarkReader.restore(trained.arrays(), CPU)


@pytest.mark.parametrize("species", PLUMAGE)
def test_a_painted_part_changes_and_the_others_stay(reader, species):
    images, whole, patches, found = birds([species])
    mask = region_mask(images[0].size, found.parts[0, ALL_PARTS.index("breast")], ellipse=True)
    painted = tinted(images[0], mask, Paint(225, 0.8, 0.8))
    expected = dict.fromkeys(ALL_PARTS, species) | {"breast": "blue"}
    assert colours_named(reader.read([painted], whole, patches, found)) == expected


def test_a_brown_bird_of_a_red_species_is_not_red(reader):
    _, *red_species = birds(["red"])
    assert "red" not in colours_named(reader.read(birds(["brown"])[0], *red_species)).values()


def test_hidden_traits_have_no_chance_but_a_present_head_has_a_crown(reader):
    images, whole, patches, found = birds(["red"])
    found.parts[0, ALL_PARTS.index("tail"), 4] = 0.1
    found.keypoints[0, [ANATOMY.keypoints.index(name) for name in ("crown", "beak")], 2] = 0.1
    named = named_marks(reader.read(images, whole, patches, found).probabilities)[0]
    assert [column < 0 for column in named] == [trait.feature in ("tail", "bill") for trait in TRAITS]


def test_a_region_surrounds_its_keypoint(reader):
    images, whole, patches, found = birds(["red"])
    low, high = reader.read(images, whole, patches, found).regions[0, colour_trait("wing")].reshape(2, 2)
    point = found.keypoints[0, ANATOMY.keypoints.index("left wing"), :2]
    assert ((low < point) & (point < high) & (high - low < 0.5)).all()


def test_calibration_brings_confidence_to_the_rate_of_agreement(reader):
    evidence = gather_evidence(*birds(["red"] * 100))
    agrees = np.array([[mark.value == "red" and photo < 60 for mark in MARKS] for photo in range(100)])
    calibrated = MarkReader.restore(reader.arrays(), CPU)
    calibrated.calibration = fit_calibration(reader, evidence, agrees)
    wing = TRAITS[colour_trait("wing")].columns
    assert reader.probabilities(evidence)[0, wing].max() > 0.8
    assert calibrated.probabilities(evidence)[0, wing].max() == pytest.approx(0.6, abs=0.05)


def test_only_a_part_unlike_its_class_is_labelled_by_its_pixels():
    labels, pixels = torch.tensor([[1.0, 0], [1, 0]]), torch.tensor([[0.5, 0.9], [0, 0.9]])
    assert torch.allclose(own_colours(labels, pixels), torch.tensor([[1, 0], [0, 0.9]]))


def test_lab_has_the_standard_values_of_white_and_red():
    lab = to_lab(torch.tensor([[255.0, 255, 255], [255, 0, 0]]))
    assert torch.allclose(lab, torch.tensor([[100, 0, 0], [53.24, 80.09, 67.2]]), atol=0.1)


def test_turning_a_hue_keeps_the_shading_and_all_outside_the_region():
    pixels = np.zeros((8, 8, 3), np.uint8)
    pixels[..., 0] = np.linspace(120, 250, 8)
    image, mask = Image.fromarray(pixels), region_mask((8, 8), np.array([0, 0, 1, 0.5]), ellipse=False)
    turned = np.asarray(hue_turned(image, mask, 120))
    assert can_turn(image, mask)
    assert not can_turn(Image.new("RGB", (8, 8), "white"), mask)
    assert colorsys.rgb_to_hsv(*turned[0, 0] / 255)[0] == pytest.approx(1 / 3, abs=0.01)
    assert (turned.max(axis=2) == pixels[..., 0]).all()
    assert (turned[~mask] == pixels[~mask]).all()
