import pytest

from tests.manage.test_packs import edited, files_of, packed, zipped
from tests.support.kept_runs import own_names, small_run
from zslengine.core.errors import UserError
from zslengine.jobs.sweeps import Grid, Membership, all_sweeps, find_sweep, summarise_sweep
from zslengine.manage.editing import delete_runs
from zslengine.manage.packs.importing import import_pack

GRID = Grid(name="ridge", method="eszsl", setting="variance_weight", values=("1",), seeds=(0, 1), created=1)


def member(name, seed, zsl, grid=GRID):
    run = small_run(name, content=zsl, zsl=zsl, seed=seed)
    run.write_json("sweep", Membership(grid=grid, value="1", seed=seed).model_dump(mode="json"))
    return run


def test_runs_that_are_packed_deleted_and_imported_rejoin_their_sweep():
    runs = [member("low", 0, 10.0), member("high", 1, 100.0)]
    before, packs = summarise_sweep(find_sweep("ridge")), list(map(packed, runs))
    assert before["points"][0]["figures"]["zsl"]["mean"] == 55
    for count in (1, 2):
        delete_runs(runs[:count])
        for pack in packs[:count]:
            import_pack(pack)
        assert summarise_sweep(find_sweep("ridge")) == before
    import_pack(packs[0], "a-copy")
    assert summarise_sweep(find_sweep("ridge")) == before


def test_a_run_stays_out_of_another_sweep_of_the_same_name():
    pack = packed(theirs := member("a", 0, 10.0))
    delete_runs([theirs])
    mine = member("b", 1, 20.0, GRID.model_copy(update={"created": 2}))
    import_pack(pack)
    assert [sweep.runs for sweep in all_sweeps().values()] == [[mine]]


@pytest.mark.parametrize("change", [{"name": "../x"}, {"setting": "\x1b"}, {"seeds": [1]}, {"seeds": [*range(101)]}])
def test_an_unsound_sweep_is_refused(change, home):
    files = files_of(packed(run := member("a", 0, 10.0)))
    forged = {"a": run.read_json("sweep") | {"grid": GRID.model_dump() | change}}
    delete_runs([run])
    with pytest.raises(UserError, match="sweep"):
        import_pack(zipped(edited(files, "pack.json", sweeps=forged), reindex=False))
    assert own_names(home) == []
