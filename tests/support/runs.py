"""Copies of the built-in runs, altered."""

import shutil

from zslengine.store.catalogue import built_in
from zslengine.store.run import RunFolder


def copy_of(method, home, name, **manifest):
    run = RunFolder(shutil.copytree(built_in(method).folder, home / "runs" / name))
    run.write_json("manifest", run.read_json("manifest") | manifest)
    return run
