"""A species' texts as the models read them, and the keys under which their encodings are cached."""

import hashlib
import re
from pathlib import Path

from zslengine.core.files import digest_values
from zslengine.data.dataset import species_name
from zslengine.store.guides.guide import Species

# Raise this whenever the same text would get another encoding.
ENCODING_FORMAT = 1
# How well a photo fits any bird's name at all is measured against these.
GROUPS = (
    "albatross", "antbird", "babbler", "barbet", "bee-eater", "bird-of-paradise", "bulbul", "bunting", "bustard",
    "cockatoo", "cormorant", "cotinga", "crane", "crow", "cuckoo", "dove", "duck", "eagle", "falcon", "finch",
    "flycatcher", "goose", "grebe", "grouse", "gull", "hawk", "heron", "honeyeater", "hornbill", "hummingbird", "ibis",
    "jay", "kingfisher", "lark", "manakin", "nightjar", "oriole", "owl", "parrot", "penguin", "pheasant", "pigeon",
    "pipit", "plover", "rail", "robin", "sandpiper", "shrike", "sparrow", "starling", "stork", "sunbird", "swallow",
    "tanager", "tern", "thrush", "tit", "toucan", "trogon", "vulture", "warbler", "weaver", "woodpecker", "wren",
)  # fmt: skip


def without_names(species: Species) -> str:
    """Its description with "bird" for each of its names, so that "red-winged" in a name is no field mark."""
    scientific = species.scientific or ""
    spellings = (re.findall(r"[^\W_]+", name) for name in (species_name(species.name), scientific, *scientific.split()))
    pattern = "|".join(r"[\W_]{0,3}".join(words) for words in spellings if words) or "(?!)"
    return re.sub(rf"(?<!\w)(?:{pattern})(?:e?s)?(?!\w)", "bird", species.description, flags=re.IGNORECASE)


def prompt(species: Species, model: str) -> str:
    name = species_name(species.name)
    if "bioclip" not in model.casefold():
        return f"a photo of a {name}, a type of bird."
    # The forms that BioCLIP was trained on.
    has_both = species.scientific not in (None, species.name)
    return f"a photo of {species.scientific} with common name {name}." if has_both else f"a photo of {name}."


def group_prompts(model: str) -> list[str]:
    return [prompt(Species(group), model) for group in GROUPS]


def model_key(model: str) -> str:
    """Known without loading or fetching it. A folder's files may be replaced, so they count too."""
    files = sorted(Path(model).iterdir()) if Path(model).is_absolute() and Path(model).is_dir() else []
    return digest_values(model, [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files])


def text_key(model: str, *texts: str | None) -> str:
    """`model` is a model's key or a run's content hash."""
    return hashlib.sha256("\0".join(map(str, (ENCODING_FORMAT, model, *texts))).encode(errors="replace")).hexdigest()
