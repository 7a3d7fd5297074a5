import shutil

import pytest

from zslengine.runs.catalogue import built_in
from zslengine.runs.comparison import Benchmark, beside_published, figures_table, published_notes, settings_table
from zslengine.runs.run import Run


@pytest.fixture
def variant(tmp_path):
    """A built-in run's figures under another manifest."""

    def variant(method, name, **changes):
        run = Run(tmp_path / name)
        run.write_json("manifest", built_in(method).read_json("manifest") | changes)
        shutil.copy(built_in(method).folder / "metrics.json", run.folder)
        return run

    return variant


def test_a_setting_differs_only_among_the_runs_that_have_it(variant):
    first = variant("aibe", "first", settings={"width": 512, "steps": 600})
    second = variant("aibe", "second", settings={"width": 64, "steps": 600}, seed=7)
    other = variant("aibe", "other", settings={"gamma": 1e-4})
    differing = settings_table([first, second, other], differing_only=True).set_index("Setting name")
    assert differing.fillna("").T.to_dict("list") == {"seed": ["0", "7", "0"], "width": ["512", "64", ""]}
    everything = settings_table([first, other], differing_only=False).set_index("Setting name")
    assert everything.loc["gamma", "other"] == "0.0001"


def test_the_twin_without_usa_is_inductive_unless_a_teacher_made_its_features(variant):
    table = figures_table([built_in("aibe"), variant("aibe", "tuned", fine_tuned=True)])
    assert list(table["Setting"]) == ["transductive", "inductive", "transductive", "transductive"]
    assert table["H"][1] == built_in("aibe").metrics["without_usa"]["h"]


def test_our_accuracy_is_averaged_as_the_paper_averages(variant):
    runs = [built_in("pzsc"), variant("pzsc", "easy", split="scs")]
    metrics = built_in("pzsc").metrics
    text = beside_published(runs, Benchmark("CUB", "scs")).set_index("Method")
    assert "cub-pzsc" not in text.index
    assert text.loc["easy", "Accuracy"] == metrics["zsl_per_photo"] != metrics["zsl"]
    assert list(text.loc["PZSC-DET", ["Accuracy", "AUSUC"]]) == [37.2, 0.304]

    attributes = beside_published(runs, Benchmark("CUB", "ps")).set_index("Method")
    assert attributes.loc["cub-pzsc", "Accuracy"] == metrics["zsl"]
    assert list(attributes.loc["AIBE", ["Source", "Accuracy", "H"]]) == ["AIBE, Table 5, Table 6", 80.7, 75.5]


def test_a_misprint_is_named_beside_its_own_data_set():
    assert any("give H 51.4" in note for note in published_notes(Benchmark("SUN", "ps")))
    assert not any("As printed" in note for note in published_notes(Benchmark("CUB", "ps")))
