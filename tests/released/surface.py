"""Reach the program only as its users do, so that these tests hold however its modules are arranged."""

import io
import json
import shutil
import socket
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from unittest.mock import patch
from urllib.parse import parse_qs, urlsplit

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from zslengine.cli.main import main

APP = Path(__file__).parents[2] / "app"
FIXTURES = Path(__file__).parents[1] / "fixtures"
STORED = FIXTURES / "workspace-1"
# These stand for the folder and the machine in the stored records.
ROOT, HOST = "/stored-root", "stored-host"
TYPES = {bool: "bool", int: "number", float: "number", str: "text", type(None): "null"}


def recorded(name):
    """What the released code answered."""
    return json.loads((FIXTURES / "answers-1" / f"{name}.json").read_text(encoding="utf-8"))


def lay_out_workspace(root):
    """`root/home` is the workspace. Another machine's jobs would count as alive, so they become this one's."""
    shutil.copytree(STORED, root, dirs_exist_ok=True)
    host = socket.gethostname() if sys.platform == "linux" else sys.platform
    for file in (root / "home").rglob("*.json"):
        if ROOT in (text := file.read_text(encoding="utf-8")) or HOST in text:
            file.write_text(text.replace(ROOT, str(root)).replace(HOST, host), encoding="utf-8")
    (root / "home/queue" / HOST).rename(root / "home/queue" / host)


def zsl(*arguments, status=0):
    """What the command prints. It runs in this process, since a new one takes seconds."""
    out, errors = io.StringIO(), io.StringIO()
    with (
        patch.object(sys, "argv", ["zsl", *map(str, arguments)]),
        redirect_stdout(out),
        redirect_stderr(errors),
        pytest.raises(SystemExit) as end,
    ):
        main()
    assert (end.value.code or 0) == status, errors.getvalue()
    return out.getvalue()


def zsl_json(*arguments, status=0):
    return json.loads(zsl(*arguments, "--json", status=status))


def states():
    return {run["name"]: run["state"] for run in zsl_json("runs")}


def assert_holds(present, released, tolerance=1e-5, at="it"):
    """Objects may have gained keys. Lists keep their length and order."""
    if isinstance(released, dict):
        assert isinstance(present, dict), at
        assert not released.keys() - present.keys(), f"{at} has lost keys"
        for key, value in released.items():
            assert_holds(present[key], value, tolerance, f"{at}[{key!r}]")
    elif isinstance(released, list):
        assert isinstance(present, list), at
        assert len(present) == len(released), at
        for place, value in enumerate(released):
            assert_holds(present[place], value, tolerance, f"{at}[{place}]")
    elif isinstance(released, float):
        assert present == pytest.approx(released, rel=tolerance, abs=tolerance), at
    else:
        assert (present, isinstance(present, bool)) == (released, isinstance(released, bool)), at


def shape_of(value, at=""):
    """The path to each value in some JSON, with its type. The items of a list share a path."""
    if isinstance(value, dict):
        return {f"{at}: object"}.union(*(shape_of(own, f"{at}.{key}") for key, own in value.items()))
    if isinstance(value, list):
        return {f"{at}: list"}.union(*(shape_of(own, f"{at}[]") for own in value))
    return {f"{at}: {TYPES[type(value)]}"}


def assert_has_shape(value, name):
    """A key that was null has only to be there."""
    present = shape_of(value)
    present |= {f"{path.rpartition(': ')[0]}: null" for path in present}
    assert [path for path in recorded("shapes")[name] if path not in present] == []


def open_link(link):
    """The page, with the files that it offers under `offered`. It must show no error."""
    address, offered, offer = urlsplit(link), {}, st.download_button

    def note_file(label, data, file_name=None, *others, **options):
        offered[file_name] = data
        return offer(label, data, file_name, *others, **options)

    page = AppTest.from_file(str(APP / "main.py"), default_timeout=120)
    if address.path != "/":
        page.switch_page(f"views{address.path}.py")
    page.query_params.update({key: own if own[1:] else own[0] for key, own in parse_qs(address.query).items()})
    with patch.object(sys, "path", [str(APP), *sys.path]), patch.object(st, "download_button", note_file):
        page.run()
    assert [problem.value for problem in (*page.exception, *page.error)] == []
    page.offered = offered
    return page


def words_on(page):
    kinds = (page.title, page.subheader, page.markdown, page.caption, page.info, page.warning, page.success)
    return " ".join(element.value for kind in kinds for element in kind).replace("\\", "").replace(":red[]", "")
