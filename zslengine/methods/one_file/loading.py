"""Methods that a user adds, each as one file in the workspace. See docs/python.md."""

import importlib.util
import re
import sys
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from zslengine.core.errors import UserError, first_line
from zslengine.core.files import digest_files
from zslengine.core.settings import DescribedSettings
from zslengine.core.workspace import workspace


class MethodSettings(DescribedSettings):
    """Subclass this as `Settings` in a method's file. Each field becomes a `--set` key and a field of the form."""

    uses_unlabelled: ClassVar[bool] = False

    @property
    def transductive(self) -> bool:
        return self.uses_unlabelled

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        cls.searchable = frozenset(cls.model_fields.keys() - DescribedSettings.model_fields.keys())


class AddedMethod(NamedTuple):
    settings: type[MethodSettings]
    fit: Callable[..., Any]
    digest: str


def method_files() -> dict[str, Path]:
    """By the method's name. Listing them runs none."""
    files = sorted((workspace() / "methods").glob("*.py"))
    return {file.stem: file for file in files if re.fullmatch(r"[^\W_][\w-]{0,39}", file.stem)}


def added_method(name: str) -> AddedMethod:
    file = method_files()[name]
    return _load(file, digest_files([file]))


@lru_cache(maxsize=32)  # by content, so that the app sees an edit without a restart
def _load(file: Path, digest: str) -> AddedMethod:
    spec = importlib.util.spec_from_file_location(f"zslengine_method_{digest[:12]}", file)
    assert spec
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        # Python's own loader would trust stale bytecode after two edits within a second.
        exec(compile(file.read_bytes(), file, "exec"), vars(module))
    except Exception as error:
        raise UserError(f"{file} cannot be loaded ({type(error).__name__}: {first_line(error)}). Mend it.") from error
    settings, fit = getattr(module, "Settings", None), getattr(module, "fit", None)
    if not (isinstance(settings, type) and issubclass(settings, MethodSettings) and callable(fit)):
        raise UserError(f"{file} is not a method. Give it a class Settings(zslengine.MethodSettings) and a fit().")
    if lacking := [name for name, field in settings.model_fields.items() if field.is_required()]:
        raise UserError(f"{file} has no default for the setting {lacking[0]}. Give it one.")
    settings.title = file.stem
    return AddedMethod(settings, fit, digest)
