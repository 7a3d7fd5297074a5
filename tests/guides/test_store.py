import io
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from zslengine.core.errors import UserError
from zslengine.guides.evidence import built_in_models
from zslengine.guides.namer import GuideNamer
from zslengine.store.array_cache import ArrayCache
from zslengine.store.guides.catalogue import change_guide, copy_guide, guide_names, open_guide, remove_guide
from zslengine.store.guides.file import json_as_array, to_bytes
from zslengine.store.guides.guide import Example, FieldGuide, Species
from zslengine.store.guides.packs import import_guide, pack_guide

FIXTURE = Path(__file__).parents[1] / "fixtures" / "guide-1"
EXAMPLE = Example("a" * 64, np.ones(4, np.float16), np.ones(3, np.float16), "b" * 64)


def add(name, *species):
    return change_guide(name, lambda guide: guide.adding(species), create=True)


def test_a_species_is_found_again_by_either_name_in_any_spelling():
    add("mine", Species("Turdus merula", "Turdus merula"), Species("Abert's towhee"))
    guide = add("MINE", Species("Blackbird", "turdus merula", "Black."), Species("aberts_TOWHEE", examples=(EXAMPLE,)))
    assert guide_names() == ["cub", "mine"]
    assert guide.names == ["Blackbird", "Abert's towhee"]
    assert (guide.get("Turdus merula").description, len(guide.species[1].examples)) == ("Black.", 1)


def test_an_entry_that_is_two_of_the_guides_species_is_refused():
    guide = FieldGuide("a").adding([Species("Blackbird"), Species("Turdus merula", "Turdus merula")])
    with pytest.raises(UserError, match="is both"):
        guide.adding([Species("Blackbird", "Turdus merula")])


def test_a_photo_is_an_example_of_one_species_only():
    guide = FieldGuide("a").correcting(EXAMPLE.digest, "Robin", EXAMPLE).adding([Species("Wren", examples=(EXAMPLE,))])
    assert [len(own.examples) for own in guide.species] == [0, 1]
    assert guide.corrections == {EXAMPLE.digest: "Wren"}


def test_corrections_follow_a_species_that_is_renamed_or_removed():
    guide = FieldGuide("a").adding([Species("Wren")]).correcting(EXAMPLE.digest, "Robin", EXAMPLE)
    assert guide.editing("robin", new_name="Redbreast").corrections == {EXAMPLE.digest: "Redbreast"}
    assert guide.without(["Robin"]).corrections == {}
    with pytest.raises(UserError, match="has wren already"):
        guide.editing("Robin", new_name="wren")


@pytest.mark.parametrize("name", ["", "...", "a\x1b[2J", "x" * 201, "Not listed"])
def test_a_bad_species_name_loses_nothing(name):
    add("mine", Species("Wren"))
    with pytest.raises(UserError, match="cannot name a species"):
        add("mine", Species("Robin"), Species(name))
    assert open_guide("mine").names == ["Wren"]


@pytest.mark.parametrize("name", ["../up", "a/b", "", "nul", "CUB"])
def test_a_guides_name_is_safe_and_not_the_built_in_one(name, home):
    with pytest.raises(UserError, match=r"cannot name a guide|built in"):
        add(name, Species("Wren"))
    assert not list(home.parent.rglob("*.zslguide"))


def test_changes_made_at_the_same_time_are_all_kept():
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: add("mine", Species(f"Bird {number}")), range(12)))
    assert len(open_guide("mine").species) == 12


def test_a_write_that_fails_leaves_the_guide_as_it_was(monkeypatch, home):
    add("mine", Species("Wren"))
    monkeypatch.setattr("os.fsync", lambda _: (_ for _ in ()).throw(OSError(28, "No space left on device")))
    with pytest.raises(OSError, match="No space"):
        add("mine", Species("Robin"))
    assert open_guide("mine").names == ["Wren"]
    assert [file.name for file in (home / "guides").iterdir()] == ["mine.zslguide"]


def test_cub_can_be_copied_and_extended_but_not_removed():
    copy_guide("cub", "more")
    assert add("more", Species("House Finch")).names == [*open_guide("cub").names, "House Finch"]
    assert len(open_guide("cub").species) == 200
    with pytest.raises(UserError, match="built in"):
        remove_guide("cub")
    with pytest.raises(UserError, match="exists already"):
        copy_guide("cub", "More")


def test_a_damaged_guide_says_so_and_can_be_removed(home):
    add("mine", Species("Wren"))
    (file := home / "guides/mine.zslguide").write_bytes(file.read_bytes()[:-5])
    with pytest.raises(UserError, match="damaged"):
        open_guide("mine")
    remove_guide("mine")
    assert guide_names() == ["cub"]


def test_a_trial_species_writes_nothing(home):
    trial = open_guide("cub").adding([Species("Visitor", description="A green bird with a red bill.")])
    namer = GuideNamer(trial, cache=ArrayCache(persist=False))
    assert namer.evidence.combinations[-1] == "descriptions"
    assert not home.exists()
    assert open_guide("cub").find("Visitor") is None


def test_a_pack_brings_the_evidence_and_nothing_of_this_machine(tmp_path):
    guide = FieldGuide("mine", model=str(tmp_path)).correcting(EXAMPLE.digest, "Wren", EXAMPLE)
    pack = pack_guide(guide.adding([Species("Wren", "Troglodytes troglodytes", "Brown wings.")]))
    assert str(tmp_path).encode() not in pack
    first, second = (import_guide(io.BytesIO(pack)) for _ in range(2))
    assert (first.name, second.name, second.corrections) == ("mine", "mine-1", {})
    assert second.get("Troglodytes troglodytes").description == "Brown wings."
    assert np.array_equal(second.species[0].examples[0].vector, EXAMPLE.vector)


def _with_format(number):
    arrays = safetensors.numpy.load(to_bytes(FieldGuide("a")))
    stored = json.loads(arrays["json"].tobytes()) | {"format": number}
    return safetensors.numpy.save(arrays | {"json": json_as_array(stored)})


def _of(*species):
    return to_bytes(FieldGuide("a", species))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a guide"),
        (b"PK\x03\x04 a zip", "not a guide"),
        (safetensors.numpy.save({"weights": np.ones(3)}), "not a guide"),
        (_of(Species("Wren")).replace(b"Wren", b"Wran"), "changed since"),
        (_with_format(2), "newer format 2"),
        (to_bytes(FieldGuide("../up")), "cannot name a guide"),
        (to_bytes(FieldGuide("a", model="someone/else")), "--allow-model"),
        (_of(Species("Wren"), Species("wren")), "twice"),
        (_of(Species("Wren", built_in="999.Dodo")), "one of CUB's"),
        (_of(Species("Wren", examples=(replace(EXAMPLE, vector=np.full(4, np.nan)),))), "features"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_pack_is_refused_whole(content, message):
    with pytest.raises(UserError, match=message):
        import_guide(io.BytesIO(content))
    assert guide_names() == ["cub"]


def test_format_1_opens_whole_and_names_its_own_examples(home):
    shutil.copytree(FIXTURE, home / "guides")
    guide = open_guide("garden")
    assert guide.names == ["Bluebird", "Goldbird", "Redbird", "Mésange bleue", "Pelican"]
    assert (guide.model, sorted(guide.corrections.values())) == (None, ["Redbird", "no bird"])
    assert guide.get("Cyanistes caeruleus").description == "A blue crown and a yellow belly."
    assert guide.get("Pelican").built_in == "101.White_Pelican"
    namer = GuideNamer(guide)
    for label, species in enumerate(guide.species[:3]):
        # As a later release with another part detector would find them, too.
        for example in (species.examples[0], replace(species.examples[0], parts_from="0" * 64)):
            cues = namer.cues(built_in_models().vector_of(example)[None], example.marks[None], None)
            assert (namer.classifier @ cues[0]).argmax() == label
