"""The engine behind the workbench. The names below are its Python interface (docs/python.md); modules are internal."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from zslengine.api import Run, ground, load_run, train
    from zslengine.core.errors import UserError
    from zslengine.core.settings import MethodSettings

__all__ = ["MethodSettings", "Run", "UserError", "ground", "load_run", "train"]
_HOMES = {"UserError": "core.errors", "MethodSettings": "core.settings"}


def __getattr__(name: str) -> Any:
    """Imported when asked for, since every command and page passes through this file."""
    if name not in __all__:
        raise AttributeError(f"module 'zslengine' has no attribute {name!r}")
    return getattr(import_module(f"zslengine.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
