import re
import zipfile

import pytest

from tests.support.own_tables import add_unlabelled, attributes_by_class, write_classes, write_workbook
from zslengine.core.errors import UserError
from zslengine.data.formats import read_dataset
from zslengine.data.tables import sheets

EXPECTED = {"blue_jay": [0.5, 1250, 0], "café": [1.25, -3, 1], "red_fox": [0, 12.5, 1]}
CLEAN = "class,size,weight,furry\nblue_jay,0.5,1250,0\ncafé,1.25,-3,1\nred_fox,0,12.5,1\n"
HEADER, *BODY = CLEAN.splitlines(keepends=True)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
CELLS = [HEADER.strip().split(","), *([name, *values] for name, values in EXPECTED.items())]
SAVED_AS = {
    "clean": CLEAN,
    "semicolons and decimal commas": GERMAN,
    "German Excel": ("Tiere, 2024;;;\n;;;\n" + GERMAN).replace("\n", "\r\n").encode("cp1252"),
    "byte-order mark and no header": "".join(BODY).encode("utf-8-sig"),
    "Excel's Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "sep line": "sep=;\r\n" + GERMAN,
    "sep line with another mark": "sep=~\n" + CLEAN.replace(",", "~"),
    "titles": "Animals, by size\nVersion,2\n\n" + CLEAN,
    "two header rows": ",body,body,coat\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n"),
    "another order": HEADER + "".join(reversed(BODY)),
    "case and spaces": CLEAN.replace("blue_jay", " Blue  Jay ").replace("café", "CAFÉ"),
    "decomposed accent": CLEAN.replace("é", "e\u0301"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "quoted": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
    "quoted decimal commas": re.sub(r"(\d+)\.(\d+)", r'"\1,\2"', CLEAN),
    "spaces after commas": CLEAN.replace(",", ", "),
    "numbered header": "class,1,2,3\n" + "".join(BODY),
    "pandas' header": ",0,1,2\n" + "".join(BODY),
    "pandas' row numbers": f",{HEADER}" + "".join(f"{at},{line}" for at, line in enumerate(BODY)),
    "R's header with no corner": CLEAN.removeprefix("class,").replace(",", "\t"),
    "repeated header": HEADER + BODY[0] + HEADER + "".join(BODY[1:]),
    "thousands": GERMAN.replace("1250", "1.250,0"),
    "spaced thousands": GERMAN.replace("1250", "1\u202f250"),
    "flags and a true minus": CLEAN.replace(",1\n", ",TRUE\n").replace(",0\n", ",no\n").replace("-", "\u2212"),
    "percentages": CLEAN.replace("0.5", "50%").replace("1.25", "125 %"),
    "exponents": CLEAN.replace("1250", "1.25E+03"),
}


def read(folder, table, **options):
    return read_dataset(write_classes(folder, EXPECTED, table, **options))


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_table_as_people_save_it_gives_the_clean_values(tmp_path, form):
    assert attributes_by_class(read(tmp_path, SAVED_AS[form])) == EXPECTED


@pytest.mark.parametrize("form", ["numbered header", "pandas' header", "titles"])
def test_a_header_or_title_with_numbers_does_not_become_a_class_without_photos(tmp_path, form):
    add_unlabelled(tmp_path)
    assert attributes_by_class(read(tmp_path, SAVED_AS[form])) == EXPECTED


def test_whatever_is_skipped_has_a_note(tmp_path):
    table = "Animals\n" + CLEAN.replace("furry", "furry,remark").replace(",0\n", ",0,shy\n") + "Mean,1,2,3\nBy Ann\n"
    dataset = read(tmp_path, table)
    assert attributes_by_class(dataset) == EXPECTED
    assert dataset.notes == [
        "Rows of attributes.csv that describe no class are skipped: row 1 ('Animals'), row 7 ('By Ann').",
        "Columns of attributes.csv that hold no number are left out: column E ('remark').",
        "Columns of attributes.csv are far larger than the others and will outweigh them, unless you train with "
        "semantics=scaled-attributes: column C ('weight').",
        "Classes that are described but have no labelled photo are left out: Mean.",
    ]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (CLEAN.replace("1250", '"1,250"'), "decimals or thousands: row 2, column C ('1,250')"),
        (GERMAN.replace("1250", "1.250"), "decimals or thousands: row 2, column C ('1.250')"),
        ("blue_jay;1,250\ncafé;2\nred_fox;3\n", "decimals or thousands: row 1, column B"),
        ("\n\n" + CLEAN.replace("-3", ""), "are blank: row 5, column C."),
        (CLEAN.replace(",12.5,1", ""), "are blank: row 4, column C, row 4, column D."),
        (CLEAN.replace("-3", "NaN"), "not numbers: row 3, column C ('NaN')"),
        (CLEAN.replace("-3", "1_0"), "not numbers: row 3, column C ('1_0')"),
        (CLEAN.replace("-3", "1e999"), "over the limit of 1e+12: row 3, column C"),
        (CLEAN.replace("0.5", "50%"), "lack the % of their column: row 3, column B"),
        (CLEAN.replace(".", ","), "more cells than the table has columns: row 2, row 3, row 4"),
        (CLEAN + "Blue Jay,1,1,1\n", "described twice in attributes.csv: blue_jay (row 2 and row 5)"),
        (CLEAN + "emu,1,1,1\nEMU,1,1,2\n", "described twice in attributes.csv: emu (row 5 and row 6)"),
        (CLEAN + ",1,1,1\n", "no class name: row 5"),
        (CLEAN.replace("red_fox", "red_fix"), "missing from attributes.csv: red_fox (is it red_fix?)"),
        (CLEAN.replace("café", '"café'), "row 3: a quotation mark is never closed"),
        (",blue_jay,café,red_fox\nsize,1,5,3\nweight,4,5,6\n", "row 1: the classes are columns"),
        ("1,0.5,blue_jay\n1,2,café\n0,3,red_fox\n", "class names in a later column"),
        ("1,0.5\n1,2\n0,3\n", "no column of class names"),
        (CLEAN.replace(",", " "), "no row with a class's name and then numbers"),
        (HEADER, "no row with a class's name and then numbers"),
        ("", "no row with a class's name and then numbers"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_row_and_cause(tmp_path, table, message):
    with pytest.raises(UserError, match=re.escape(message)):
        read(tmp_path, table)


@pytest.mark.parametrize(
    ("table", "value"), [(GERMAN.replace("1250", "1,250"), 1.25), (CLEAN.replace("1250", "1.250"), 1.25)]
)
def test_the_other_cells_settle_a_doubtful_decimal_mark(tmp_path, table, value):
    assert read(tmp_path, table).attributes[0, 1] == value


def test_two_tables_are_refused(tmp_path):
    (tmp_path / "Attributes.TSV").write_text(CLEAN.replace(",", "\t"))
    with pytest.raises(UserError, match=r"twice: Attributes\.TSV, attributes\.csv\. Keep one"):
        read(tmp_path, CLEAN)


def test_classes_that_the_table_cannot_tell_apart_have_a_note(tmp_path):
    same, zeros = read(tmp_path, "blue_jay,1,2\ncafé,0,0\nred_fox,1,2\n").notes
    assert same.endswith("apart: blue_jay and red_fox.")
    assert zeros.endswith(": café.")


@pytest.mark.parametrize(
    "book",
    [
        {"Sheet1": CELLS},
        {"Sheet1": [["Animals"], [], *([None, *row] for row in CELLS)], "Sheet2": []},
        {"Readme": [["Scored in May"]], "Scores": CELLS},
        {"Old": [[*row[:3], 9] for row in CELLS], "Attributes": CELLS},
        {"Sheet1": [line.split(";") for line in GERMAN.splitlines()]},
    ],
)
def test_a_workbook_gives_the_clean_values(tmp_path, book):
    write_workbook(tmp_path / "attributes.xlsx", **book)
    (tmp_path / "~$attributes.xlsx").write_bytes(b"\5owner")
    assert attributes_by_class(read(tmp_path, None)) == EXPECTED


def test_a_workbook_may_hold_class_names_as_numbers(tmp_path):
    write_workbook(tmp_path / "attributes.xlsx", Sheet=[[7, 1.234, "0,5"], [10, 2, 3], [1.125, 0, 1]])
    dataset = read_dataset(write_classes(tmp_path, ["007", "10", "1.125"]))
    assert attributes_by_class(dataset) == {"007": [1.234, 0.5], "1.125": [0, 1], "10": [2, 3]}


@pytest.mark.parametrize(
    "table", [",label,a,b\n0,2,1,5\n1,0,0,6\n2,1,1,7\n", "label,a,b\n2,1,5\n0,0,6\n1,1,7\n", "2,1,5\n0,0,6\n1,1,7\n"]
)
def test_row_numbers_are_not_taken_for_classes_that_are_numbers(tmp_path, table):
    dataset = read_dataset(write_classes(tmp_path, "012", table))
    assert attributes_by_class(dataset) == {"0": [0, 6], "1": [1, 7], "2": [1, 5]}


def rewrite_sheet(file, change):
    with zipfile.ZipFile(file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["xl/worksheets/sheet1.xml"] = change(members["xl/worksheets/sheet1.xml"].decode())
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def test_a_formula_needs_its_stored_value(tmp_path):
    file = tmp_path / "attributes.xlsx"
    write_workbook(file, Sheet=[*CELLS[:3], ["red_fox", 0, "=25/2", 1]])
    with pytest.raises(UserError, match="row 4, column C: the formula has no stored value"):
        read(tmp_path, None)
    rewrite_sheet(file, lambda xml: re.sub(r"</f><v ?/>|</f><v></v>", "</f><v>12.5</v>", xml))
    assert attributes_by_class(read_dataset(tmp_path)) == EXPECTED


def test_a_wrong_stated_size_loses_no_cell(tmp_path):
    write_workbook(tmp_path / "attributes.xlsx", Sheet=CELLS)
    rewrite_sheet(tmp_path / "attributes.xlsx", lambda xml: xml.replace('ref="A1:D4"', 'ref="A1:B2"'))
    assert attributes_by_class(read(tmp_path, None)) == EXPECTED


def test_workbooks_that_cannot_be_used_are_refused(tmp_path, monkeypatch):
    file = tmp_path / "attributes.xlsx"
    with pytest.raises(UserError, match="cannot be read as a workbook"):
        read(tmp_path, CLEAN, file=file.name)
    write_workbook(file, May=CELLS, June=CELLS)
    with pytest.raises(UserError, match="several sheets: May, June"):
        read_dataset(tmp_path)
    write_workbook(file, Sheet=CELLS)
    rewrite_sheet(file, lambda xml: xml + " " * 10**6)
    monkeypatch.setattr(sheets, "MAX_UNPACKED_MEGABYTES", 1)
    with pytest.raises(UserError, match="1 MB unpacked"):
        read_dataset(tmp_path)


def test_a_table_over_the_limit_is_refused(tmp_path):
    with pytest.raises(UserError, match="limit of 2,000,000 cells"):
        read(tmp_path, CLEAN + "," * sheets.MAX_CELLS)


BY_ID = {"0": [0, 6], "1": [1, 7], "2": [1, 5]}


@pytest.mark.parametrize("heading", [",class_id", "Unnamed: 0,Label", "index,species ID", "id,target"])
def test_a_heading_tells_the_class_from_the_row_number(tmp_path, heading):
    dataset = read_dataset(write_classes(tmp_path, "012", f"{heading},a,b\n0,2,1,5\n1,0,0,6\n2,1,1,7\n"))
    assert attributes_by_class(dataset) == BY_ID


def test_row_numbers_and_ids_may_be_written_as_floats(tmp_path):
    dataset = read_dataset(write_classes(tmp_path, "012", ",class_id,a,b\n0.0,2.0,1,5\n1.0,0.0,0,6\n2.0,1.0,1,7\n"))
    assert attributes_by_class(dataset) == BY_ID


def test_the_values_tell_the_class_from_the_row_number_if_only_one_column_fits(tmp_path):
    dataset = read_dataset(write_classes(tmp_path, "123", ",code,a,b\n0,3,1,5\n1,1,0,6\n2,2,1,7\n"))
    assert attributes_by_class(dataset) == {"1": [0, 6], "2": [1, 7], "3": [1, 5]}


@pytest.mark.parametrize(
    ("table", "columns"),
    [
        (",code,a,b\n0,2,1,5\n1,0,0,6\n2,1,1,7\n", "column A or column B ('code')"),
        ("0,2,1,5\n1,0,0,6\n2,1,1,7\n", "column A or column B"),
        ("row,a,b,class_id\n0,1,5,2\n1,0,6,0\n2,1,7,1\n", "column A ('row') or column D ('class_id')"),
    ],
)
def test_two_columns_that_could_name_the_classes_are_both_named(tmp_path, table, columns):
    with pytest.raises(UserError, match=re.escape(f"either {columns} could name the classes")):
        read_dataset(write_classes(tmp_path, "012", table))


def test_the_heading_class_settles_it(tmp_path):
    dataset = read_dataset(write_classes(tmp_path, "012", "class,rank,a\n0,2,1\n1,0,0\n2,1,1\n"))
    assert attributes_by_class(dataset) == {"0": [2, 1], "1": [0, 0], "2": [1, 1]}


def test_y_and_n_are_flags_and_categories_become_columns(tmp_path):
    table = "class,latin,hunts,home,from\na,Aus,Y,sea,N\nb,Bus,n,Land.,S\nc,Cus,N,land,S\nd,Dus,y,sea,W\n"
    dataset = read_dataset(write_classes(tmp_path, "abcd", table))
    assert attributes_by_class(dataset) == {
        "a": [1, 0, 1, 1, 0, 0],
        "b": [0, 1, 0, 0, 1, 0],
        "c": [0, 1, 0, 0, 1, 0],
        "d": [1, 0, 1, 0, 0, 1],
    }
    assert "hold no number are left out: column B ('latin')" in dataset.notes[0]


def test_a_table_may_hold_categories_alone_and_start_with_a_class_that_has_no_photo(tmp_path):
    add_unlabelled(tmp_path)
    dataset = read_dataset(write_classes(tmp_path, "bc", "animal;home;coat\na;sea;fur\nb;land;fur\nc;sea;bare\n"))
    assert attributes_by_class(dataset) == {"a": [0, 1, 0, 1], "b": [1, 0, 0, 1], "c": [0, 1, 1, 0]}


def test_a_gap_among_flags_is_no_category(tmp_path):
    with pytest.raises(UserError, match=re.escape("not numbers: row 4, column B ('?')")):
        read_dataset(write_classes(tmp_path, "abcd", "a,Y,1\nb,N,1\nc,Y,0\nd,?,0\n"))


def test_a_workbook_that_was_renamed_to_csv_is_read(tmp_path):
    write_workbook(tmp_path / "attributes.csv", Sheet=CELLS)
    assert attributes_by_class(read(tmp_path, None)) == EXPECTED


def test_misread_accents_are_blamed_on_the_encoding(tmp_path):
    with pytest.raises(UserError, match=r"missing from attributes\.csv: čáp.*Save it as UTF-8"):
        read_dataset(write_classes(tmp_path, ["čáp", "kos"], "čáp,1,0\nkos,0,1\n".encode("cp1250")))
