import pytest

from zslengine.analysis.results.published import all_published, published
from zslengine.methods.registry import package_names


@pytest.mark.parametrize(
    ("dataset", "standard", "proposed"), [("CUB", 82.8, 80.7), ("AwA2", 97.1, 87.4), ("SUN", 73.2, 72.7)]
)
def test_every_table_agrees_on_the_whole_of_aibe(dataset, standard, proposed):
    for method in ("AGAE", "With USA", "AIBE"):
        rows = published(method=method, dataset=dataset)
        assert {row.split: row.zsl for row in rows if row.zsl} == {"ss": standard, "ps": proposed}


def test_seen_and_unseen_give_h_unless_a_note_says_otherwise():
    rows = published(table="Table 6")
    assert len(rows) == 14
    for row in rows:
        agrees = abs(2 * row.seen * row.unseen / (row.seen + row.unseen) - row.h) < 0.15
        assert agrees != ("As printed" in row.note)


def test_rows_name_only_methods_that_exist():
    assert {row.our_method for row in all_published()} - set(package_names()) == {None}
