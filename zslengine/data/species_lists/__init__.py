"""Species lists as birders have them: typed, or from BirdNET, eBird or AviList."""

from zslengine.data.species_lists.reading import parse_species_list, read_species_list, read_uploaded_list
from zslengine.data.species_lists.selection import LeftOut, ListedSpecies, SpeciesList
from zslengine.data.species_lists.taxa import Reason, species_key

__all__ = [
    "LeftOut",
    "ListedSpecies",
    "Reason",
    "SpeciesList",
    "parse_species_list",
    "read_species_list",
    "read_uploaded_list",
    "species_key",
]
