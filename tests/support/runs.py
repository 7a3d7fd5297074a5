"""Copies of the built-in runs, altered."""

import shutil

from zslengine.runs.catalogue import built_in
from zslengine.runs.run import Run


def copy_of(method, home, name, **manifest):
    run = Run(shutil.copytree(built_in(method).folder, home / "runs" / name))
    run.write_json("manifest", run.read_json("manifest") | manifest)
    return run
