"""From a class's name to the title of its article. Nothing is searched for: the top hit can be the wrong bird."""

import re
from collections.abc import Iterable, Sequence

from zslengine.core.errors import UserError
from zslengine.data.class_names import tidy
from zslengine.data.dataset import class_number, name_key, species_name

# Where the spelling rule fails for CUB. Model-labelled, and compared with the articles as they stood in 2016.
CUB_TITLES = {
    "009.Brewer_Blackbird": "Brewer's blackbird",
    "017.Cardinal": "Northern cardinal",
    "022.Chuck_will_Widow": "Chuck-will's-widow",
    "023.Brandt_Cormorant": "Brandt's cormorant",
    "061.Heermann_Gull": "Heermann's gull",
    "062.Herring_Gull": "American herring gull",
    "067.Anna_Hummingbird": "Anna's hummingbird",
    "070.Green_Violetear": "Mexican violetear",
    "074.Florida_Jay": "Florida scrub jay",
    "091.Mockingbird": "Northern mockingbird",
    "093.Clark_Nutcracker": "Clark's nutcracker",
    "098.Scott_Oriole": "Scott's oriole",
    "101.White_Pelican": "American white pelican",
    "105.Whip_poor_Will": "Eastern whip-poor-will",
    "113.Baird_Sparrow": "Baird's sparrow",
    "115.Brewer_Sparrow": "Brewer's sparrow",
    "122.Harris_Sparrow": "Harris's sparrow",
    "123.Henslow_Sparrow": "Henslow's sparrow",
    "124.Le_Conte_Sparrow": "LeConte's sparrow",
    "125.Lincoln_Sparrow": "Lincoln's sparrow",
    "126.Nelson_Sharp_tailed_Sparrow": "Nelson's sparrow",
    "130.Tree_Sparrow": "American tree sparrow",
    "134.Cape_Glossy_Starling": "Cape starling",
    "137.Cliff_Swallow": "American cliff swallow",
    "141.Artic_Tern": "Arctic tern",
    "146.Forsters_Tern": "Forster's tern",
    "163.Cape_May_Warbler": "Cape May warbler",
    "178.Swainson_Warbler": "Swainson's warbler",
    "180.Wilson_Warbler": "Wilson's warbler",
    "182.Yellow_Warbler": "American yellow warbler",
    "193.Bewick_Wren": "Bewick's wren",
}


def spellings(name: str) -> list[str]:
    """Titles to try in turn: in Wikipedia's sentence case, then with the name's own capitals."""
    if name in CUB_TITLES:
        return [CUB_TITLES[name]]
    words = species_name(name).replace("+", " ")
    if "_" in name and words.split()[-1][0].isupper():
        words = re.sub(r" (?=[a-z])", "-", words)  # among capitalised words, a small one marks a lost hyphen
    return list(dict.fromkeys([words.capitalize(), words[0].upper() + words[1:]]))


def parse_titles(assignments: Iterable[str], classes: Sequence[str]) -> dict[str, str]:
    """Read CLASS=TITLE, where CLASS is a name in any spelling, or the number in one."""
    titles = {}
    for assignment in assignments:
        wanted, _, title = map(tidy, assignment.partition("="))
        if not title or not title.isprintable() or "|" in title:
            raise UserError(f"{assignment!r} does not give one title. Write it as Cardinal=Northern cardinal")
        if wanted.isdecimal():
            matches = [name for name in classes if class_number(name) == int(wanted)]
        else:
            matches = [name for name in classes if name_key(name) == name_key(wanted)]
        if len(matches) != 1:
            raise UserError(f"{wanted!r} is not one of the classes. Give a name from the list, such as {classes[0]}.")
        titles[matches[0]] = title
    return titles
