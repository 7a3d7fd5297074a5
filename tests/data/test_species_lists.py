import csv
import subprocess
import sys

import pytest

from tests.support.own_tables import write_workbook
from zslengine.core.errors import UserError
from zslengine.data.species_lists import Reason, parse_species_list, read_species_list, read_uploaded_list
from zslengine.data.species_lists.reading import MAX_TABLE_ROWS, MAX_TYPED_LINES

BLACKBIRD, CROW = ("Common Blackbird", "Turdus merula"), ("House crow", "Corvus splendens")
WEEKS = "\t0.25" * 48
TAXONOMY = """\ufeffTAXON_ORDER,CATEGORY,SPECIES_CODE,PRIMARY_COM_NAME,SCI_NAME,FAMILY,REPORT_AS
1,species,mal,Mallard,Anas platyrhynchos,"Anatidae (Ducks, Geese, and Waterfowl)",
2,domestic,mal2,Mallard (Domestic type),Anas platyrhynchos (Domestic type),,mal
3,hybrid,x1,Mallard x Gadwall (hybrid),Anas platyrhynchos x Mareca strepera,,
4,slash,y1,Greater/Lesser Scaup,Aythya marila/affinis,,
5,spuh,duck,duck sp.,Anatidae (duck sp.),,
6,species,roc,Rock Pigeon,Columba livia,,
7,domestic,roc1,Rock Pigeon (Feral Pigeon),Columba livia (Feral Pigeon),,roc
8,form,tim,Timor Nightjar (undescribed form),Caprimulgus [undescribed form],,
9,issf,fli1,Northern Flicker (Yellow-shafted),Colaptes auratus auratus/luteus,,fli
10,intergrade,fli2,Northern Flicker (Yellow-shafted x Red-shafted),Colaptes auratus luteus x cafer,,fli
11,species,fli,Northern Flicker,Colaptes auratus,,
"""
TAXONOMY_SPECIES = [
    ("Mallard", "Anas platyrhynchos"),
    ("Rock Pigeon", "Columba livia"),
    ("Northern Flicker", "Colaptes auratus"),
]
TAXONOMY_REASONS = [Reason[name] for name in "DOMESTIC HYBRID SLASH SPUH FORM UNDESCRIBED FORM FORM".split()]  # noqa: SIM905


def reasons(found):
    return [left.reason for left in found.left_out]


@pytest.mark.parametrize(
    "line",
    [
        "{0} ({1})",
        "{1} ({0})",
        "{0}, {1}",
        "{1};{0}",
        "{0}\t{1}\t3",
        '"{0}","{1}"',
        "12. {0} \u2013 {1}",
        "- [x] **{0}** (*{1}*)",
        "• {0} ({1})",
        "{1}_{0}",
    ],
)
def test_both_names_on_a_line(line):
    assert parse_species_list(f"{line.format(*BLACKBIRD)}\r\n\n {line.format(*CROW)} ") == ([BLACKBIRD, CROW], [])


@pytest.mark.parametrize(
    ("text", "species"),
    [
        ("Common myna\nTurdus merula\nBlue pitta", [("Common myna", ""), ("", "Turdus merula"), ("Blue pitta", "")]),
        ("Pica pica\nTurdus_merula\nGavia immer", [("", "Pica pica"), ("", "Turdus merula"), ("", "Gavia immer")]),
        ("1) Wren\n2) Little blue heron", [("Wren", ""), ("Little blue heron", "")]),
        ("1 001.Black_footed_Albatross\n2 022.Blue_Jay", [("Black footed Albatross", ""), ("Blue Jay", "")]),
        ("Turdus merula Linnaeus, 1758\nPica pica (Linnaeus, 1758)", [("", "Turdus merula"), ("", "Pica pica")]),
        ("Wren x 2\nJay (3)\nRobin, 4", [("Wren", ""), ("Jay", ""), ("Robin", "")]),
        ("Wren, Blue Tit, Robin", [("Wren", ""), ("Blue Tit", ""), ("Robin", "")]),
        ("Common Blackbird, Turdus merula", [BLACKBIRD]),
        ("मोर\nमार\nมิน\nมีน\nर्\u200dय", [(name, "") for name in ["मोर", "मार", "มิน", "มีน", "र्\u200dय"]]),
    ],
)
def test_typed_names(text, species):
    assert parse_species_list(text) == (species, [])


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        ("gull sp.", Reason.SPUH),
        ("Larus sp.", Reason.SPUH),
        ("Greater/Lesser Scaup", Reason.SLASH),
        ("Aythya marila/affinis", Reason.SLASH),
        ("Mallard x Gadwall", Reason.HYBRID),
        ("Larus argentatus x marinus", Reason.HYBRID),
        ("Brewster's Warbler (hybrid)", Reason.HYBRID),
        ("Mallard (Domestic type)", Reason.DOMESTIC),
        ("Anatidae (Ducks, Geese)", Reason.HIGHER_TAXON),
        ("PASSERIFORMES", Reason.HIGHER_TAXON),
        ("Engine_Engine", Reason.NOISE),
        ("Human vocal_Human vocal", Reason.NOISE),
        ("Dog_Hund", Reason.NOISE),
        ("In the garden:", Reason.HEADING),
        ("Species", Reason.HEADING),
        ("Robin, Dunnock", Reason.SEVERAL_NAMES),
        ("2024", Reason.NO_NAME),
        ("blue-tit", Reason.DOUBLED),
        ("Wren (Shetland)", Reason.FORM),
    ],
)
def test_an_entry_that_is_no_species_of_its_own_is_reported(entry, reason):
    found = parse_species_list(f"Wren\nBlue Tit\n\n{entry}")
    assert found.species == [("Wren", ""), ("Blue Tit", "")]
    assert [left[:4] for left in found.left_out] == [(entry, reason, 4, 1)]


def test_a_subspecies_brings_its_species():
    found = parse_species_list("Dark-eyed Junco (Slate-colored/cismontanus)\nMotacilla alba yarrellii")
    assert found.species == [("Dark-eyed Junco", ""), ("", "Motacilla alba")]
    assert [(left.reason, left.species) for left in found.left_out] == [
        (Reason.FORM, "Dark-eyed Junco"),
        (Reason.FORM, "Motacilla alba"),
    ]


def test_an_entry_with_both_names_ties_the_two_together():
    found = parse_species_list("Turdus merula\ncommon blackbird\nCommon Blackbird (Turdus merula)")
    assert (found.species, reasons(found)) == ([BLACKBIRD], [Reason.DOUBLED] * 2)


@pytest.mark.parametrize("character", ["\0", "\x1b", "\x9b", "\u202e", "\ud800"])
@pytest.mark.parametrize("layout", ["Wren\nRo{}bin", "Common Name,Count\nWren,1\nRo{}bin,2"])
def test_control_characters_pass_neither_as_a_name_nor_in_the_report(layout, character):
    found = parse_species_list(layout.format(character))
    assert (found.species, reasons(found)) == ([("Wren", "")], [Reason.CONTROL_CHARACTER])
    assert str(found.left_out[0]).isprintable()


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_sightings_give_each_species_once(tmp_path, delimiter, encoding):
    vulture = ("Rüppell's Griffon", "Gyps rueppelli")
    with (tmp_path / "MyEBirdData.csv").open("w", encoding=encoding, newline="") as file:
        rows = [["S1", *names, "X", "Pond; east,\n2 hides"] for names in (vulture, BLACKBIRD, vulture, vulture)]
        heading = ["Submission ID", "Common Name", "Scientific Name", "Count", "Location"]
        csv.writer(file, delimiter=delimiter).writerows([heading, *rows])
    found = read_species_list(tmp_path / "MyEBirdData.csv")
    assert found.species == [vulture, BLACKBIRD]
    assert list(map(str, found.left_out)) == ["Rüppell's Griffon (Gyps rueppelli): listed more than once, 2 rows"]


def test_ebirds_taxonomy():
    found = read_uploaded_list(TAXONOMY.encode(), "ebird_taxonomy.csv")
    assert (found.species, reasons(found)) == (TAXONOMY_SPECIES, TAXONOMY_REASONS)
    assert found.left_out[-1].species == "Northern Flicker"


@pytest.mark.parametrize("form", ['{} (<em class="sci">{}</em>)', "{}"])
def test_a_bar_chart_shows_by_its_names_what_the_taxonomy_states(form):
    heading = f"\n\nFrequency of observations:\nNumber of taxa: \t11\n\n\tJan\t\t\t\tFeb\nSample Size:{WEEKS}\t\n\n"
    taxa = [row[3:5] for row in csv.reader(TAXONOMY.splitlines()[1:])]
    found = parse_species_list(heading + "".join(f"{form.format(*names)}{WEEKS}\t\n" for names in taxa))
    assert found.species == [(common, scientific if "em" in form else "") for common, scientific in TAXONOMY_SPECIES]
    assert reasons(found) == TAXONOMY_REASONS


def test_avilist_with_its_sheet_of_explanations(tmp_path):
    heading = ["Sequence", "Taxon_rank", "Scientific_name", "English_name_Clements_v2024", "English_name_AviList"]
    taxa = [
        [1, "order", "Passeriformes"],
        [2, "family", "Turdidae"],
        [3, "genus", "Turdus"],
        [4, "species", "Turdus merula", "Eurasian Blackbird", "Common Blackbird"],
        [5, "subspecies", "Turdus merula azorensis"],
    ]
    write_workbook(tmp_path / "a.xlsx", Extended=[heading, *taxa], Usage=[[name, "A column"] for name in heading])
    found = read_uploaded_list((tmp_path / "a.xlsx").read_bytes(), "AviList.XLSX")
    assert found.species == [BLACKBIRD]
    assert reasons(found) == [*[Reason.HIGHER_TAXON] * 3, Reason.FORM, Reason.OTHER_SHEET]


@pytest.mark.parametrize("heading", ["Species,Latin name", "Common name,Species", "ENGLISH,Scientific_Name"])
def test_a_table_with_a_title_and_a_total(heading):
    found = parse_species_list(f"My birds,\n{heading}\n{','.join(BLACKBIRD)}\n{','.join(CROW)}\nTotal,2")
    assert (found.species, reasons(found)) == ([BLACKBIRD, CROW], [Reason.HEADING] * 2)


@pytest.mark.parametrize("part", ["train", "test", "distant"])
def test_real_lists_read_alike_in_every_form(real_data, part):
    file = real_data / "world-birds" / part / "species.csv"
    rows = [tuple(row) for row in csv.reader(file.read_text(encoding="utf-8").splitlines()[1:])]
    assert read_species_list(file) == (rows, [])
    for form in ("{0} ({1})", "{0}, {1}", "{1}_{0}"):
        assert parse_species_list("\n".join(form.format(*row) for row in rows)) == (rows, [])
    for column in (0, 1):
        found = parse_species_list("\n".join(row[column] for row in rows))
        assert [species[column] for species in found.species] == [row[column] for row in rows]


def test_cubs_classes(real_data):
    found = read_species_list(real_data / "cub-crops/CUB_200_2011/classes.txt")
    assert (len(found.species), found.left_out) == (200, [])
    assert found.species[0] == ("Black footed Albatross", "")
    assert not any(species.scientific for species in found.species)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"site,count\nNorth pond,3\nHide,4", r"a\.csv has no column of names.*'site', 'count'"),
        ("a.csv", b"when,where,what\nMay,Hide,Wren", r"a\.csv has no column of names"),
        ("a.csv", b'Common Name,Notes\nWren,"shy\nRobin,bold', r"a\.csv, row 2: a quotation mark"),
        ("a.csv", b"Common Name,Notes\n", r"a\.csv names no species\."),
        ("a.txt", b"", r"a\.txt names no species\."),
        ("a", b"gull sp.", r"a names no species \(gull sp\.: not identified to species\)"),
        ("../a.txt", b"\x89PNG\0", r"\.\./a\.txt is not a text file"),
        ("a.xlsx", b"Wren", r"a\.xlsx cannot be read as a workbook"),
        ("a.xls", b"Wren", r"a\.xls is a kind of workbook"),
        ("a.txt", b"Wren\n" * (MAX_TYPED_LINES + 1), r"a\.txt is over the limit of 50,000 lines"),
        ("a.csv", b"Species,Count\n" + b"Wren,1\n" * MAX_TABLE_ROWS, r"a\.csv is over the limit of 500,000 rows"),
    ],
    ids=lambda value: str(value[:20]),
)
def test_an_unusable_file_is_refused_under_its_own_name(name, content, message):
    with pytest.raises(UserError, match=f"^{message}"):
        read_uploaded_list(content, name)


def test_pages_can_read_lists_and_look_for_the_model_without_torch():
    modules = "zslengine.data.species_lists, zslengine.encoders.image_text_files"
    subprocess.run([sys.executable, "-c", f"import sys, {modules}; assert 'torch' not in sys.modules"], check=True)
