from collections import Counter

import numpy as np
import pytest

from zslengine.analysis.terms.crops import PER_SPECIES, TermResponses
from zslengine.birds.anatomy import ALL_PARTS
from zslengine.data.anatomy import to_relative
from zslengine.data.formats import read_dataset
from zslengine.data.splits import Role
from zslengine.methods.pzsc.model import PzscModel
from zslengine.store.catalogue import built_in
from zslengine.store.tables import read_features, read_split, read_terms


@pytest.mark.parametrize("photos", ["cub-crops", "cub-frames"])
def test_crops_are_the_test_photos_that_the_model_scores_highest(real_data, photos):
    run, detector, dataset = built_in("pzsc"), built_in("detector"), read_dataset(real_data / photos)
    split, part, column = read_split(run), ALL_PARTS.index("breast"), read_terms(run).terms.index("yellow")
    crops = TermResponses(run, dataset).strongest("yellow", "breast", 8)
    assert len(crops) == 8
    assert max(Counter(crop.species for crop in crops).values()) <= PER_SPECIES

    model, features = PzscModel(run).fitted, read_features(detector, "parts")
    rows = [split.paths.index(crop.path) for crop in crops]
    assert Role.TRAIN not in split.roles[rows]
    scores = [model.term_scores(features[row])[part, column] for row in rows]
    assert [crop.response for crop in crops] == pytest.approx(scores, rel=1e-3)
    at_hand = np.isin(split.paths, dataset.paths) & (split.roles != Role.TRAIN)
    assert scores[0] == pytest.approx((features[at_hand, part] @ model.term_weights()[part, :, column]).max(), rel=1e-3)

    bird = dataset.bird_boxes()[[dataset.paths.index(crops[0].path)]]
    relative = to_relative(np.append(crops[0].box, 1)[None, None], bird)[0, 0, :4]
    assert relative == pytest.approx(detector.read_arrays("boxes")["parts"][rows[0], part, :4], abs=1e-3)
