"""What a guide holds, as `zsl guide show --json` gives it."""

from typing import Any

from zslengine.guides.evidence import kinds_of
from zslengine.guides.fusion import KINDS
from zslengine.store.guides.catalogue import CUB
from zslengine.store.guides.file import GUIDE_FORMAT
from zslengine.store.guides.guide import FieldGuide


def guide_summary(guide: FieldGuide) -> dict[str, Any]:
    species: list[dict[str, Any]] = [
        {
            "name": own.name,
            "scientific": own.scientific,
            "evidence": kinds_of(own, guide),
            "description_characters": len(own.description),
            "photos": len(own.examples),
            "cub_class": own.built_in,
        }
        for own in guide.species
    ]
    return {
        "name": guide.name,
        "format": GUIDE_FORMAT,
        "built_in": guide.name == CUB,
        "model": guide.model,
        "evidence": {kind: sum(kind in own["evidence"] for own in species) for kind in KINDS},
        "corrections": len(guide.corrections),
        "species": species,
    }
