from itertools import combinations

import numpy as np
import pytest
from scipy.stats import skew, spearmanr

from tests.support.made_up_runs import made_up_dataset, made_up_run
from zslengine.analysis.embeddings.biases import measures_table
from zslengine.analysis.embeddings.pairs import make_pair
from zslengine.maps.neighbours import domain_shift, unit
from zslengine.store.catalogue import built_in
from zslengine.store.evaluation import read_evaluation


def test_chance_is_the_root_mean_square_shift_over_every_division():
    centres = np.random.default_rng(0).normal(size=(7, 3))
    shifts = np.array([domain_shift(centres, np.isin(range(7), unseen)) for unseen in combinations(range(7), 2)])
    np.testing.assert_allclose(shifts[:, 1], np.sqrt((shifts[:, 0] ** 2).mean()))


def test_each_measure_follows_from_the_features_and_the_weights():
    dataset, run = made_up_dataset(), made_up_run("twins")
    pair, evaluation = make_pair(run), read_evaluation(run)
    unseen, semantic = evaluation.split.unseen, run.read_arrays("weights")["with_usa.centres"]
    visual = unit(unit(dataset.features).reshape(10, -1, 12).mean(axis=1))
    gaps, of_unseen = np.linalg.norm(visual - semantic, axis=1), unseen[evaluation.labels]
    expected = {
        "Unseen bias": gaps[unseen].mean(),
        "Seen bias": gaps[~unseen].mean(),
        "Visual bias": np.linalg.norm(visual[unseen].mean(axis=0) - visual[~unseen].mean(axis=0)),
        "Semantic bias": np.linalg.norm(semantic[unseen].mean(axis=0) - semantic[~unseen].mean(axis=0)),
        "Hubness": skew(np.bincount(evaluation.among_unseen[of_unseen], minlength=10)[unseen]),
    }
    shown = measures_table(pair.atlas, pair.models).set_index("The measure")["With USA"]
    assert {name: float(shown[name].split()[0]) for name in expected} == pytest.approx(expected, abs=0.006)
    assert shown["Unseen taken for seen"] == f"{(~unseen[evaluation.among_all[of_unseen]]).mean():.1%}"


def test_the_built_in_map_draws_longer_gaps_where_the_true_ones_are_longer():
    atlas = make_pair(built_in("aibe")).atlas
    unseen, layout = atlas.split.unseen, atlas.layouts["tsne"]
    rings = atlas.visual_centres["unseen"].on(layout)
    drawn = [np.linalg.norm(own.contests["unseen"].centres[-1].on(layout) - rings, axis=1) for own in atlas.models]
    true = [model.distance[-1] for model in atlas.models]
    assert spearmanr(np.array(drawn)[:, unseen].ravel(), np.array(true)[:, unseen].ravel()).statistic > 0.85
    assert min(own.trustworthiness for own in atlas.layouts.values()) > 0.98
