import hashlib
import io
import json
import random
import stat
import zipfile
from pathlib import Path

import pytest
from huggingface_hub.utils import validate_repo_id

from tests.support.kept_runs import own_names, small_run, stopped_job, zsl_here
from tests.support.made_up_runs import without_umap
from tests.support.own_data import write_own_data
from zslengine.core.errors import UserError
from zslengine.core.progress import SILENT
from zslengine.jobs.request import Request
from zslengine.jobs.state import Job, write_job
from zslengine.manage.packs.importing import import_pack
from zslengine.manage.packs.validation import UnknownBackboneError, validate_run
from zslengine.manage.packs.writing import runs_to_pack, write_pack
from zslengine.pipelines.training.launch import train_here
from zslengine.store.catalogue import BUILT_IN, all_runs, detector_of, find_run
from zslengine.store.run import RunFolder


def packed(run):
    write_pack(runs_to_pack(run), file := io.BytesIO())
    return file


def files_of(file):
    with zipfile.ZipFile(file) as pack:
        return {name: pack.read(name) for name in pack.namelist()}


def zipped(files, *, reindex=True, compression=zipfile.ZIP_STORED):
    """With `reindex`, the index vouches for whatever is there, as a forger's would."""
    if reindex:
        runs = {run: {} for run in json.loads(files["pack.json"])["runs"]}
        for name, content in files.items():
            if name != "pack.json":
                run, _, file = getattr(name, "filename", name).rpartition("/")
                runs.setdefault(run, {})[file] = hashlib.sha256(content).hexdigest()
        files = files | {"pack.json": json.dumps({"format": 1, "runs": {run: own for run, own in runs.items() if own}})}
    with zipfile.ZipFile(file := io.BytesIO(), "w", compression) as pack:
        for name, content in files.items():
            pack.writestr(name, content)
    return file


def edited(files, name, **changes):
    return files | {name: json.dumps(json.loads(files[name]) | changes).encode()}


@pytest.fixture
def abroad(tmp_path, monkeypatch):
    """Move on to the collaborator's workspace."""

    def abroad():
        monkeypatch.setenv("ZSL_HOME", str(tmp_path / "theirs"))
        return tmp_path / "theirs"

    return abroad


@pytest.fixture
def files(abroad):
    """Those of a pack of two runs, with an empty workspace to take it."""
    files = files_of(packed(small_run("text", "pzsc", on=small_run("parts", "detector"))))
    abroad()
    return files


def refusal(file, tmp_path):
    with pytest.raises(UserError) as refused:
        import_pack(file)
    assert [path.name for path in (tmp_path / "theirs").rglob("*") if path.suffix != ".lock"] == ["runs"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["home", "theirs"]
    assert str(refused.value).isprintable()
    return str(refused.value)


def test_a_run_travels_with_all_it_needs(abroad, tmp_path):
    detector = small_run("parts", "detector")
    marks = small_run("marks", "marks", on=detector)
    run = small_run("text", "phrases", on=detector, marks_from=marks.manifest.content_hash, zsl=61.5)
    small_run("unrelated")
    file = tmp_path / "text.zslrun"
    assert zsl_here("pack", "text", file).stdout == f"{file}\n"
    assert "exists already" in zsl_here("pack", "parts", file).stderr

    theirs = abroad()
    assert zsl_here("import", file).stdout == "text\n"
    assert own_names(theirs) == ["marks", "parts", "text"]
    assert find_run("text").manifest == run.manifest
    assert json.loads(zsl_here("evaluate", "text", "--json").stdout)["zsl"] == 61.5
    assert "text is here already" in zsl_here("import", file).stderr
    assert own_names(theirs) == ["marks", "parts", "text"]


def test_every_built_in_run_is_sound_and_packs_whole():
    for run in all_runs():
        validate_run(run)
    files = files_of(file := packed(find_run("cub-phrases")))
    needed = [find_run(BUILT_IN[method]) for method in ("phrases", "detector", "marks")]
    assert set(files) == {"pack.json", *(f"{run.name}/{own.name}" for run in needed for own in run.folder.iterdir())}
    assert [arrival.is_new for arrival in import_pack(file, "mine")] == [True, False, False]


def test_nothing_local_leaves(abroad, tmp_path):
    backbone = tmp_path / "my models" / "dino v2"
    run = small_run("mine", backbone=str(backbone), notes=[f"Articles are from {tmp_path}/articles."])
    write_job(run, Job(request=Request(method="eszsl", data=tmp_path), state="done"))
    (run.folder / "slurm").mkdir()
    for name in ("output.txt", "sweep.json", "photo.jpg", "slurm/1.pkl", "checkpoint.safetensors"):
        (run.folder / name).write_text(str(tmp_path))
    file = packed(run)
    assert tmp_path.name.encode() not in file.getvalue()
    assert len(files_of(file)) == 6

    abroad()
    manifest = import_pack(file)[0].run.manifest
    assert manifest.notes == ["Articles are from (a private path)."]
    assert manifest.backbone.startswith("local--dino_v2-")
    with pytest.raises(ValueError, match="--"):  # so nobody can publish a model that it would download
        validate_repo_id(manifest.backbone)


def test_runs_trained_on_own_photos_arrive_whole(abroad, tiny_backbone, tmp_path):
    """This fails if training starts to write a file that packs leave out, or a path into one that they hold."""
    data = write_own_data(tmp_path / "shapes", articles=True, unseen=2, unlabelled=6)
    (data / "images" / "stray.txt").write_text("not a photo")
    settings = {
        "teacher": {"steps": ["2"], "blocks": ["1"], "stored_views": ["1"]},
        "aibe": {"steps": ["5"], "width": ["8"]},
        "phrases": {},
    }
    runs = {}
    for method, own in settings.items():
        features = "teacher" if method == "aibe" else None
        request = Request(method=method, data=data, backbone=tiny_backbone, features=features, settings=own)
        with without_umap():
            runs[method] = train_here(request, method, SILENT)
    packs = [packed(runs[method]) for method in ("aibe", "phrases")]
    assert not any(str(tmp_path.parent).encode() in file.getvalue() for file in packs)

    abroad()
    for file in packs:
        import_pack(file)
    for method, run in runs.items():
        left = {file.name for file in run.folder.iterdir()} - {file.name for file in find_run(method).folder.iterdir()}
        assert left <= {"job.json", "job.lock", "output.txt"}
        assert find_run(method).metrics == run.metrics
    assert "--backbone BACKBONE" in zsl_here("command", "teacher").stdout


def test_what_cannot_be_trusted_is_not_packed(home):
    with pytest.raises(UserError, match="has not finished"):
        packed(stopped_job("stopped"))
    with pytest.raises(UserError, match="trained on is missing"):
        packed(small_run("orphan", built_on="gone"))
    with pytest.raises(UserError, match="cannot name a run"):
        packed(RunFolder(small_run("copied").folder.rename(home / "runs" / "my copy")))
    (small_run("changed").folder / "weights.safetensors").write_bytes(b"torn")
    with pytest.raises(UserError, match="have changed"):
        packed(find_run("changed"))


def test_an_import_replaces_no_run(files, tmp_path):
    mine = [small_run("Text", content=1), small_run("parts", "detector", content=1)]
    with pytest.raises(UserError, match="exists already"):
        import_pack(zipped(files), "TEXT")
    assert list(map(str, import_pack(zipped(files)))) == ["Imported text as text-1.", "Imported parts as parts-1."]
    assert detector_of(find_run("text-1")).name == "parts-1"
    assert all(run.hash_content() == run.manifest.content_hash for run in mine)


def test_the_name_asked_for_goes_to_the_packed_run(files):
    assert [arrival.run.name for arrival in import_pack(zipped(files), "parts")] == ["parts", "parts-1"]


def test_a_pack_cannot_pose_as_a_built_in_run(abroad):
    files = files_of(packed(small_run("mine")))
    abroad()
    posing = {name.replace("mine/", "cub-aibe/"): content for name, content in files.items()}
    assert import_pack(zipped(posing))[0].run.name == "cub-aibe-1"


@pytest.mark.parametrize(
    "name",
    [
        "../weights.safetensors",
        "text/../../../weights.safetensors",
        "..\\..\\out/weights.safetensors",
        "C:/weights.safetensors",
        "weights.safetensors",
        "text/inner/weights.safetensors",
        "text/job.json",
        "text/sweep.json",
        "text/model.pkl",
        "text/nul.safetensors",
        "text/Weights.safetensors",
        "TEXT/weights.safetensors",
        "text/\x1b[2J.safetensors",
    ],
)
@pytest.mark.parametrize("reindex", [False, True])
def test_a_stray_or_escaping_file_is_refused(name, reindex, files, tmp_path):
    assert any(
        cause in refusal(zipped(files | {name: b"x"}, reindex=reindex), tmp_path)
        for cause in ("no part of a run", "cannot name a run", "distinct names")
    )


def test_an_absolute_path_is_refused(files, tmp_path):
    assert "cannot name a run" in refusal(zipped(files | {f"{tmp_path}/out/weights.safetensors": b"x"}), tmp_path)


def test_a_link_is_refused(files, tmp_path):
    link = zipfile.ZipInfo("text/extra.safetensors")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    assert "not a plain file" in refusal(zipped(files | {link: str(tmp_path).encode()}), tmp_path)


def test_a_bomb_is_refused_unopened(files, tmp_path):
    bomb = zipped(files | {"text/extra.safetensors": bytes(10**7)}, compression=zipfile.ZIP_DEFLATED)
    assert "more than its size" in refusal(bomb, tmp_path)
    with zipfile.ZipFile(overlapping := zipped(files | {"text/extra.safetensors": bytes(10**5)}), "a") as pack:
        pack.filelist += [pack.getinfo("text/extra.safetensors")] * 50
        pack.comment = b"makes the list be written again"
    assert "more than its size" in refusal(overlapping, tmp_path)


def test_a_file_past_the_limit_is_refused_unread(files, tmp_path):
    class Huge(io.BytesIO):
        def seek(self, *_):
            return 5 * 10**9

    assert "limit of 4 GB" in refusal(Huge(), tmp_path)


def test_changed_missing_and_unasked_content_is_refused(files, tmp_path):
    weights = files["parts/weights.safetensors"]
    changed = files | {"parts/weights.safetensors": weights[:-1] + b"\x01"}
    assert "changed since it was packed" in refusal(zipped(changed, reindex=False), tmp_path)
    assert "does not match its hash" in refusal(zipped(changed), tmp_path)
    alone = {name: content for name, content in files.items() if not name.startswith("parts/")}
    assert "lacks a file" in refusal(zipped(alone, reindex=False), tmp_path)
    assert "lacks a run" in refusal(zipped(alone), tmp_path)
    assert "does not need" in refusal(zipped(edited(files, "text/manifest.json", built_on=None)), tmp_path)


def test_a_newer_format_asks_for_an_update(files, tmp_path):
    for name in ("pack.json", "parts/manifest.json"):
        newer = zipped(edited(files, name, format=2), reindex=name != "pack.json")
        assert "newer format 2. Update zslengine" in refusal(newer, tmp_path)


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        *(
            ("manifest", {"backbone": path})
            for path in ("/models/x", "../x", "./x", "~/x", "a/b/c", "C:\\x", "", "a\n")
        ),
        ("manifest", {"backbone": "local--a/b"}),
        ("manifest", {"method": "../methods/x"}),
        ("manifest", {"split": "other"}),
        ("manifest", {"dataset": "other"}),
        ("manifest", {"settings": {"width": 10**12}}),
        ("manifest", {"notes": ["\x1b]0;title\x07"]}),
        ("manifest", {"photos": "\ud800"}),
        ("manifest", {"validation": [{}]}),
        ("metrics", {"zsl": "high"}),
        ("metrics", {"pck": []}),
        ("metrics", {"other": float("nan")}),
    ],
)
def test_hostile_values_are_refused(name, changes, files, tmp_path):
    assert "parts is not sound" in refusal(zipped(edited(files, f"parts/{name}.json", **changes)), tmp_path)


def test_an_unknown_backbone_needs_consent(files, tmp_path):
    file = zipped(edited(files, "parts/manifest.json", backbone="stranger/model"))
    assert "--allow-backbone stranger/model" in refusal(file, tmp_path)
    with pytest.raises(UnknownBackboneError):
        import_pack(file, allowed_backbones=["stranger/other"])
    (tmp_path / "pack").write_bytes(file.getvalue())
    assert zsl_here("import", tmp_path / "pack", "--allow-backbone", "stranger/model").stdout == "text\n"


def test_an_added_methods_run_arrives_without_its_file_being_run(files, tmp_path):
    (methods := tmp_path / "theirs" / "methods").mkdir(parents=True)
    (methods / "mine.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    import_pack(zipped(edited(files, "text/manifest.json", method="mine", settings={"size": "a b"})))
    assert "--set 'size=a b'" in zsl_here("command", "text").stdout
    assert not (tmp_path / "ran").exists()


def test_any_damage_gives_a_message_or_the_very_same_runs(files, tmp_path, monkeypatch):
    whole, chance, refused = zipped(files).getvalue(), random.Random(0), 0
    for attempt in range(300):
        monkeypatch.setenv("ZSL_HOME", str(home := tmp_path / str(attempt)))
        # The zip's own list of files, at its end, is where a changed byte can do the most.
        at = chance.randrange(len(whole) - 900 if attempt % 2 else 0, len(whole))
        damaged = whole[:at] + (chance.randbytes(1) + whole[at + 1 :] if attempt % 10 else b"")
        try:
            import_pack(io.BytesIO(damaged))
        except UserError:
            refused += 1
            assert own_names(home) == []
        else:
            arrived = {f"{file.parent.name}/{file.name}": file.read_bytes() for file in home.glob("runs/*/*")}
            assert arrived | {"pack.json": files["pack.json"]} == files
    assert refused > 150


def test_a_failure_while_moving_in_takes_all_back(files, tmp_path, monkeypatch):
    rename = Path.rename

    def full_for_the_last(source, target):
        if target.name == "text":
            raise OSError(28, "No space left on device")
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", full_for_the_last)
    with pytest.raises(OSError, match="No space"):
        import_pack(zipped(files))
    assert own_names(tmp_path / "theirs") == []
