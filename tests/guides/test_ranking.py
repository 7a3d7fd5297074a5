import numpy as np
import pytest

from tests.support.guides import stored, training_rows
from zslengine.birds.marks.vocabulary import COLUMN_OF, MARKS, Mark
from zslengine.guides import ranking
from zslengine.guides.constants import constants
from zslengine.guides.evidence import built_in_models
from zslengine.guides.fusion import KINDS, MANY_PHOTOS, SpeciesEvidence, centred, classifier, photo_cues
from zslengine.guides.links import link
from zslengine.guides.ranking import UNCORRECTED, probabilities_alone, rank_alone, rank_together
from zslengine.guides.telling_marks import telling_marks
from zslengine.guides.texts import prompt, without_names
from zslengine.methods.common.novelty import shipped_novelty
from zslengine.methods.common.whitening import unit
from zslengine.methods.model import DetectsNovelty
from zslengine.methods.registry import built_in_that
from zslengine.store.guides.guide import Species

RANDOM = np.random.default_rng(0)


def clusters(*sizes):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    return unit(np.eye(64)[labels] + 0.05 * RANDOM.standard_normal((len(labels), 64))).astype(np.float32)


def together(ratios, appearance, corrected=None):
    links = link(appearance, appearance[:, :0], constants().with_any_model.links)
    corrected = np.full(len(ratios), UNCORRECTED) if corrected is None else np.array(corrected)
    identity = np.eye(len(ratios[0]), dtype=np.float32)
    return rank_together(np.float32(ratios), identity, appearance, links, corrected, constants().refinement["names"])


@pytest.mark.parametrize("species", [1, 2, 40])
def test_a_shortlist_in_chunks_gives_the_whole_softmaxs_probabilities(species, monkeypatch):
    monkeypatch.setattr(ranking, "SCORES_AT_ONCE", 50)
    cues, matrix = RANDOM.standard_normal((30, 5)), RANDOM.standard_normal((species, 5))
    ranked, whole = rank_alone(cues, matrix), probabilities_alone(cues @ matrix.T)
    assert ranked.probabilities == pytest.approx(-np.sort(-whole[:, :-1])[:, : ranking.SHORTLIST])
    assert ranked.unlisted == pytest.approx(whole[:, -1])


def test_the_only_species_of_a_guide_can_still_be_ruled_out():
    assert rank_alone(np.array([[5.0], [0], [-5]]), np.ones((1, 1))).statuses == ["named", "doubtful", "not listed"]


def test_a_poor_photo_is_named_by_those_of_its_kind():
    assert together([[8, 0]] * 6 + [[1, 2]] + [[0, 8]] * 6, clusters(7, 6)).labels[6, 0] == 0


def test_a_weaker_look_alike_does_not_share_the_name():
    ratios = [[11, -5]] * 8 + [[1, -5]] * 8
    assert rank_alone(np.array(ratios), np.eye(2)).statuses[8] == "doubtful"
    assert together(ratios, clusters(8, 8)).unlisted[8] > rank_alone(np.array(ratios), np.eye(2)).unlisted[8]


def test_a_rare_species_is_not_outvoted_and_an_absent_one_gets_no_photo():
    ranked = together([[8, 1, 3]] * 20 + [[3, 7, 1]], clusters(20, 1))
    assert (ranked.labels[:, 0].tolist(), ranked.statuses[-1]) == ([0] * 20 + [1], "named")


def test_a_correction_holds_and_moves_its_kind_but_no_other():
    ratios, appearance = [[4, 3.5]] * 5 + [[9, 0]] * 5, clusters(5, 5)
    ranked = together(ratios, appearance, [1] + [UNCORRECTED] * 9)
    assert ranked.labels[:, 0].tolist() == [1] * 5 + [0] * 5
    assert ranked.probabilities[0, 0] == pytest.approx(1)


def test_another_models_scale_of_cosines_changes_no_probability():
    images, groups, names = (unit(RANDOM.standard_normal((count, 8))) for count in (6, 20, 4))
    empty, results = np.zeros((4, 3)), []
    for scale, offset in ((1, 0), (0.2, 0.5)):
        shifted = np.c_[scale * images, np.full(6, offset)]
        own_names, own_groups = centred(np.c_[names, np.ones(4)], np.c_[groups, np.ones(20)])
        cues = photo_cues(np.ones((6, 3)), np.ones((6, 3)), shifted, own_groups, np.eye(3), scale=True)
        evidence = SpeciesEvidence(empty, empty, own_names, np.zeros(4, bool), empty, np.zeros(4))
        results.append(probabilities_alone(cues @ classifier(evidence, constants().with_any_model.weights).T))
    assert results[1] == pytest.approx(results[0], abs=1e-4)


def test_a_species_with_photos_does_not_swamp_one_with_a_description():
    models, (_, vectors, marks) = built_in_models(), stored()
    text = models.text.place("A deep blue bird with a blue crown, blue breast and blue wings.")
    centre = unit(models.appearance(vectors[training_rows("017.Cardinal")[:5]]).sum(axis=0))
    first, second = np.eye(2)[..., None]
    evidence = SpeciesEvidence(
        first * unit(text.centre),
        first * text.claims,
        np.zeros((2, 0)),
        np.zeros(2, bool),
        second * centre,
        np.r_[0, 5],
    )
    rows = np.r_[training_rows("014.Indigo_Bunting")[:10], training_rows("017.Cardinal")[5:15]]
    embedded = models.text.embed(vectors[rows], marks[rows])
    cues = photo_cues(*embedded, np.zeros((20, 0)), np.zeros((0, 0)), models.seen_centres, scale=True)
    ranked = rank_alone(cues, classifier(evidence, constants().with_any_model.weights))
    assert ranked.labels[:, 0].tolist() == [0] * 10 + [1] * 10


def test_the_constants_cover_every_combination_and_the_built_in_run():
    assert len(constants().with_any_model.weights.keys() - {MANY_PHOTOS}) == 2 ** len(KINDS) - 1
    assert constants().with_that_model.weights.keys() > constants().with_any_model.weights.keys()
    assert len(constants().with_that_model.weights) == 12
    assert shipped_novelty().run == built_in_that(DetectsNovelty).manifest.content_hash


def test_a_species_names_are_blanked_and_its_marks_are_not():
    text = "Red winged Blackbirds (Agelaius phoeniceus; A. phoeniceus) have a red patch."
    assert without_names(Species("Red-winged blackbird", "Agelaius phoeniceus", text)) == (
        "bird (bird; A. bird) have a red patch."
    )


def test_bioclip_is_given_both_names():
    species = Species("House_finch", "Haemorhous mexicanus")
    assert prompt(species, "imageomics/bioclip-2") == "a photo of Haemorhous mexicanus with common name House finch."


def test_telling_marks_are_where_two_species_differ():
    def marks(**colours):
        return np.eye(len(MARKS))[[COLUMN_OF[Mark(part, "colour", value)] for part, value in colours.items()]].sum(0)

    found = telling_marks(marks(crown="red", wing="black"), marks(crown="blue", wing="black"), marks(crown="blue"))
    assert found == [("head", "red crown", "blue crown", "rival")]
    assert telling_marks(marks(crown="red"), marks(), marks(crown="red")) == []
