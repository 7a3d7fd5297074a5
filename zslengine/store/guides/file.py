"""A guide as one safetensors file, in the workspace and as a pack. It holds no code, path or photo."""

import hashlib
import json
from typing import Annotated, Any

import numpy as np
import safetensors.numpy
from pydantic import BaseModel, Field, ValidationError
from safetensors import SafetensorError

from zslengine.core.errors import UserError, first_line
from zslengine.core.files import Arrays
from zslengine.store.guides.guide import MAX_SPECIES, Example, FieldGuide, Species

GUIDE_FORMAT = 1
SUFFIX = ".zslguide"

_Digest = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


class _StoredExample(BaseModel):
    digest: _Digest
    parts_from: _Digest


class _StoredSpecies(BaseModel):
    name: str
    scientific: str | None
    description: str
    examples: list[_StoredExample]  # the rows of `vectors` and `marks` are theirs, in this order
    built_in: str | None


class _StoredGuide(BaseModel):
    format: int
    name: str
    model: str | None
    species: Annotated[list[_StoredSpecies], Field(max_length=MAX_SPECIES)]
    corrections: dict[_Digest, str]


def to_bytes(guide: FieldGuide) -> bytes:
    species = [
        vars(own) | {"examples": [{"digest": each.digest, "parts_from": each.parts_from} for each in own.examples]}
        for own in guide.species
    ]
    stored = {"name": guide.name, "model": guide.model, "species": species, "corrections": dict(guide.corrections)}
    examples = [example for own in guide.species for example in own.examples]
    arrays = {
        "json": json_as_array({"format": GUIDE_FORMAT, **stored}),
        "vectors": _table([example.vector for example in examples]),
        "marks": _table([example.marks for example in examples]),
    }
    return safetensors.numpy.save(arrays | {"sha256": _digest(arrays)})


def from_bytes(content: bytes, source: str, remedy: str) -> FieldGuide:
    try:
        arrays = safetensors.numpy.load(content)
        stored = json.loads(arrays["json"].tobytes())
        if stored["format"] > GUIDE_FORMAT:
            raise UserError(f"{source} has the newer format {stored['format']}. Update zslengine.")
        if not np.array_equal(arrays["sha256"], _digest(arrays)):
            raise ValueError("it has changed since it was written")
        return _guide(stored, arrays["vectors"], arrays["marks"])
    except ValidationError as error:
        raise UserError(f"{source} is damaged ({first_line(error)}). {remedy}") from error
    except (SafetensorError, ValueError, LookupError, TypeError, RecursionError) as error:
        raise UserError(f"{source} is not a guide, or is damaged ({first_line(error)[:100]}). {remedy}") from error


def json_as_array(value: object) -> np.ndarray:
    """So that texts and features are written in one step."""
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def _table(rows: list[np.ndarray]) -> np.ndarray:
    table = np.zeros((len(rows), max(map(len, rows), default=0)), np.float16)
    for target, row in zip(table, rows, strict=True):
        target[: len(row)] = row
    return table


def _guide(content: Any, vectors: np.ndarray, marks: np.ndarray) -> FieldGuide:
    stored = _StoredGuide.model_validate(content)
    count = sum(len(own.examples) for own in stored.species)
    for table in (vectors, marks):
        if table.dtype != np.float16 or table.ndim != 2 or len(table) != count or not np.isfinite(table).all():
            raise ValueError("its features do not match its photos")
    rows, species = zip(vectors, marks, strict=True), []
    for own in stored.species:
        examples = tuple(Example(each.digest, *next(rows), parts_from=each.parts_from) for each in own.examples)
        species.append(Species(own.name, own.scientific, own.description, examples, own.built_in))
    return FieldGuide(stored.name, tuple(species), stored.model, stored.corrections)


def _digest(arrays: Arrays) -> np.ndarray:
    digest = hashlib.sha256()
    for name in ("json", "vectors", "marks"):
        digest.update(arrays[name].tobytes())
    return np.frombuffer(digest.digest(), np.uint8)
