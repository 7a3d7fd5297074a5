"""Run a user's method file, and check that it is one."""

import importlib.util
import sys
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from zslengine.core.errors import UserError, first_line
from zslengine.core.files import digest_files
from zslengine.core.settings import MethodSettings
from zslengine.methods.registry import method_files


class AddedMethod(NamedTuple):
    settings: type[MethodSettings]
    fit: Callable[..., Any]
    digest: str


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
    return AddedMethod(settings, fit, digest)
