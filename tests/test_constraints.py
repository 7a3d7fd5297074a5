"""The file of tested versions covers the requirements, and suits any system."""

import re
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tools.write_constraints import constraints

ROOT = Path(__file__).parents[1]


def lines_of(file):
    lines = (line.partition("#")[0].strip() for line in (ROOT / file).read_text(encoding="utf-8").splitlines())
    return list(filter(None, lines))


def test_every_requirement_has_a_tested_version_that_meets_it():
    pins = dict(line.split("==") for line in lines_of("constraints.txt"))
    assert all(re.fullmatch(r"[a-z0-9-]+==[\w.]+", line) for line in lines_of("constraints.txt"))
    for wanted in map(Requirement, lines_of("requirements.txt") + lines_of("requirements-dev.txt")):
        version = pins.get(canonicalize_name(wanted.name))
        assert version, f"Run `make constraints` to add {wanted.name}."
        assert version in wanted.specifier, f"Upgrade to {wanted} in .venv, and run tools/write_constraints.py there."


def test_the_choice_of_a_pytorch_build_is_left_open():
    installed = {"torch": "2.9.0+cpu", "nvidia-cublas": "1", "cuda_bindings": "1", "triton": "3", "zslengine": "0.1"}
    assert constraints(installed | {"Pillow_HEIF": "1.0"}).splitlines()[1:] == ["pillow-heif==1.0", "torch==2.9.0"]
