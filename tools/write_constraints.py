"""Write constraints.txt from the packages of the Python that runs this. `make constraints` is the usual way."""

import re
import sysconfig
from collections.abc import Mapping
from importlib.metadata import distributions
from pathlib import Path

HEADING = "# The versions that the tests ran with, for `pip install -c`. `make constraints` rewrites this file.\n"
# Each build of PyTorch chooses its own CUDA libraries, or none.
_LEFT_OUT = re.compile(r"zslengine|pip|triton|(nvidia|cuda)-.*")


def constraints(versions: Mapping[str, str]) -> str:
    """A label such as +cpu is dropped, so that any build of that version will do."""
    pins = {re.sub(r"[-_.]+", "-", name).lower(): version.partition("+")[0] for name, version in versions.items()}
    return HEADING + "".join(f"{name}=={pins[name]}\n" for name in sorted(pins) if not _LEFT_OUT.fullmatch(name))


if __name__ == "__main__":
    installed = distributions(path=[sysconfig.get_path("purelib"), sysconfig.get_path("platlib")])
    text = constraints({package.name: package.version for package in installed})
    (Path(__file__).parents[1] / "constraints.txt").write_text(text, encoding="utf-8", newline="\n")
