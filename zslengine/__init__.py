"""The engine behind the workbench. The names below are its Python interface (docs/python.md); modules are internal."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from zslengine.api import Guide, Run, add_to_guide, ground, load_guide, load_run, sort, train
    from zslengine.core.errors import UserError
    from zslengine.core.settings import MethodSettings

__all__ = [
    "Guide",
    "MethodSettings",
    "Run",
    "UserError",
    "add_to_guide",
    "ground",
    "load_guide",
    "load_run",
    "sort",
    "train",
]
_HOMES = {"UserError": "core.errors", "MethodSettings": "core.settings"}


def __getattr__(name: str) -> Any:
    """Imported when asked for, since every command and page passes through this file."""
    if name not in __all__:
        raise AttributeError(f"module 'zslengine' has no attribute {name!r}")
    return getattr(import_module(f"zslengine.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
