"""Whatever the names, numbers and manner of saving, a reader gives the right value or a one-line refusal."""

import csv
import io
import tempfile
import unicodedata
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tests.support.data_checks import named
from tests.support.own_tables import add_unlabelled, attributes_by_class, write_classes, write_workbook
from tests.support.seeded import seeded
from zslengine.core.errors import UserError
from zslengine.data.articles import read_articles
from zslengine.data.formats import read_dataset
from zslengine.data.tables.numerals import read_numeral

WESTERN = "abcéñü"
LETTERS = WESTERN + "жλ猫ねक한🦊"
RESPELLINGS = (str, str.upper, lambda name: name.replace("_", " "), lambda name: f" {name.title()} ")


def class_names(letters):
    word = st.tuples(
        st.sampled_from(["", "", "1.", "2."]),
        st.text(letters, min_size=1, max_size=4),
        st.sampled_from(["", "", "", "++", "#", "-", ",x", ";x", '"x', "'s", "7"]),
    ).map("".join)
    return st.lists(st.lists(word, min_size=1, max_size=2).map("_".join), min_size=2, max_size=6, unique=True)


@st.composite
def tables(draw, letters=LETTERS):
    values = st.one_of(st.integers(-9, 9), st.integers(-(10**8), 10**8).map(lambda whole: whole / 10**4))
    width = draw(st.integers(1, 5))
    return {name: draw(st.lists(values, min_size=width, max_size=width)) for name in draw(class_names(letters))}


@st.composite
def arranged(draw, table, number):
    """The table's rows in any order and spelling, with or without a header, a title, empty rows and empty columns."""
    rows = [[draw(st.sampled_from(RESPELLINGS))(name), *map(number, values)] for name, values in table.items()]
    rows = draw(st.permutations(rows))
    if draw(st.booleans()):
        rows.insert(0, [draw(st.sampled_from(["class", "Tier", ""])), *(f"x {at}" for at in range(len(rows[0]) - 1))])
    rows = [
        [""] * left + row + [""] * right for left, right in [draw(st.tuples(*[st.integers(0, 2)] * 2))] for row in rows
    ]
    if draw(st.booleans()):
        rows.insert(0, [draw(st.sampled_from(["Zoo", "Scores, 2024", "Zoo; second try"]))])
    for _ in range(draw(st.integers(0, 3))):
        rows.insert(draw(st.integers(0, len(rows))), [""] * draw(st.integers(0, 4)))
    return rows


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


@seeded(400)
@given(
    st.data(),
    st.sampled_from(",;\t"),
    st.sampled_from(".,"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_any_delimited_table_reads_back(data, delimiter, mark, encoding):
    table = data.draw(tables(WESTERN if encoding == "cp1252" else LETTERS))
    rows = data.draw(arranged(table, lambda value: f"{value:.4f}".replace(".", mark).removesuffix(f"{mark}0000")))
    text = io.StringIO()
    quoting = data.draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
    csv.writer(
        text, delimiter=delimiter, quoting=quoting, lineterminator=data.draw(st.sampled_from(["\n", "\r\n"]))
    ).writerows(rows)
    form = data.draw(st.sampled_from(["NFC", "NFD"]))
    with scratch() as folder:
        write_classes(folder, [unicodedata.normalize(form, name) for name in table], text.getvalue().encode(encoding))
        add_unlabelled(folder)  # so that a row mistaken for a class would show
        assert attributes_by_class(read_dataset(folder)) == table


@seeded(60)
@given(st.data(), tables())
def test_any_workbook_reads_back(data, table):
    with scratch() as folder:
        write_workbook(folder / "attributes.xlsx", Sheet=data.draw(arranged(table, float)))
        add_unlabelled(folder)
        assert attributes_by_class(read_dataset(write_classes(folder, table))) == table


@seeded(150)
@given(st.data(), class_names(LETTERS), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_the_unseen_list_and_the_articles_find_their_classes(data, names, encoding):
    unseen = data.draw(st.lists(st.sampled_from(names), min_size=1))
    respelt = {name: data.draw(st.sampled_from(RESPELLINGS))(name) for name in names}
    with scratch() as folder:
        (write_classes(folder, names) / "articles").mkdir()
        for name in names:
            (folder / "articles" / f"{respelt[name]}.txt").write_text(f"About {name}.", encoding)
        (folder / "unseen.txt").write_text("\r\n".join(respelt[name] for name in unseen), encoding)
        dataset = read_dataset(folder)
        assert (sorted(dataset.classes), named(dataset, dataset.unseen)) == (sorted(names), set(unseen))
        assert read_articles(dataset.articles, names) == [f"About {name}." for name in names]


@seeded(300)
@given(
    st.integers(-(10**11), 10**11), st.integers(0, 5), st.sampled_from([",.", ".,", " ,", "'.", ("", "."), ("", ",")])
)
def test_a_number_is_read_right_or_known_to_be_doubtful(whole, places, marks):
    value = whole / 10**places
    numeral = read_numeral(f"{value:,.{places}f}".translate({ord(","): marks[0], ord("."): marks[1]}))
    assert numeral.value == value or (numeral.doubtful and places == 0 and 1000 <= abs(value) < 10**6)


@seeded(500)
@given(
    st.one_of(
        st.binary(max_size=60),
        st.lists(st.sampled_from([*'ab01,,,;\t\n\n\r"-.%#e \0', "sep=", "class", "a,1\n", "b,2\n"]), max_size=30).map(
            "".join
        ),
    ),
    st.sampled_from(["attributes.csv", "attributes.csv", "attributes.csv", "unseen.txt"]),
)
def test_any_content_gives_a_sound_data_set_or_a_one_line_refusal(content, file):
    with scratch() as folder:
        write_classes(write_classes(folder, ["a", "b"], "a,1\nb,2\n"), [], content, file)
        try:
            dataset = read_dataset(folder)
        except UserError as error:
            message = str(error)
        else:
            assert (dataset.classes, len(dataset.attributes)) == (["a", "b"], 2)
            assert np.isfinite(dataset.attributes).all()
            return
        assert len(message.splitlines()) == 1
        assert file in message


@seeded(60)
@given(st.data(), class_names(LETTERS), st.booleans())
def test_every_row_of_features_keeps_its_name_and_label(data, names, as_parquet):
    labels = data.draw(st.permutations(names + data.draw(st.lists(st.sampled_from([*names, ""]), max_size=8))))
    features = data.draw(arrays(np.float32, (len(labels), 3), elements=st.floats(0.5, 1024, width=32)))
    columns = {"features": list(features), "labels": labels, "names": [f"{at}.jpg" for at in range(len(labels))]}
    with scratch() as folder:
        if as_parquet:
            pq.write_table(pa.table(columns), folder / "features.parquet", row_group_size=3)
        else:
            np.savez(folder / "features.npz", **columns)
        dataset = read_dataset(folder)
    order = [columns["names"].index(path) for path in dataset.paths]
    assert sorted(order) == list(range(len(labels)))
    assert [[*dataset.classes, ""][label] for label in dataset.labels] == [labels[at] for at in order]
    np.testing.assert_array_equal(dataset.features, features[order])
