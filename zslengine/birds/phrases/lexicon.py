"""The word list: meanings that were written down, not learnt.

The `phrases` method reads with it and Terms filters by it. The reader keeps it for the terms of field guides, which
captions lack, and its learnt links are measured against it.
"""

from typing import TypeVar

from zslengine.birds.marks.vocabulary import part_of
from zslengine.birds.phrases.phrase import Scope
from zslengine.birds.phrases.vocabulary import Meaning, Vocabulary

T = TypeVar("T")


def _each(groups: dict[T, str]) -> dict[str, T]:
    """Each word's meaning. An underscore joins the words of one term."""
    return {word.replace("_", " "): meaning for meaning, words in groups.items() for word in words.split()}


def _place(features: tuple[str, ...], scope: Scope = "part", pattern: str = "") -> Meaning:
    return Meaning("place", forms=(pattern,) if pattern else (), features=features, scope=scope)


_HEAD, _ABOVE, _BELOW = ("crown", "nape", "throat"), ("back", "wing", "nape"), ("breast", "belly")

COLOURS = _each({
    "black": "black blackish blacker ebony jet_black",
    "blue": "blue bluish blueish bluer azure cerulean cobalt indigo turquoise ultramarine navy cyan sapphire teal"
            " sky_blue",
    "brown": "brown brownish browner chocolate sepia umber taupe bronze bronzy earth_brown",
    "buff": "buff buffy buffish buffier tan beige cream creamy sandy tawny fawn ochre ochraceous fulvous straw"
            " horn khaki",
    "green": "green greenish greener emerald lime",
    "grey": "grey gray greyish grayish greyer grayer slate slaty slatey ash ashy silver silvery charcoal sooty dusky",
    "olive": "olive olivaceous olive_green",
    "orange": "orange orangish orangey amber peach apricot",
    "pink": "pink pinkish pinker rose rosy salmon flesh fleshy fuchsia coral",
    "purple": "purple purplish violet lilac lavender mauve magenta plum",
    "red": "red reddish redder scarlet crimson vermilion vermillion ruby carmine maroon burgundy cherry"
           " rose_red brick_red blood_red",
    "rufous": "rufous rufescent chestnut rust rusty russet cinnamon copper coppery ginger auburn mahogany"
              " reddish_brown red_brown rust_red rusty_red",
    "white": "white whitish whiter ivory snowy snow_white",
    "yellow": "yellow yellowish yellower yellowy golden gold lemon sulphur sulfur mustard",
})  # fmt: skip
PATTERNS = _each({
    "solid": "plain unstreaked unmarked unspotted unbarred unpatterned uniform uniformly solid",
    "spotted": "spotted speckled spotty dotted mottled flecked spangled freckled checkered chequered",
    "striped": "striped streaked streaky stripy stripey barred",
    "multi-coloured": "multicoloured multicolored multi_coloured multi_colored pied patterned",
    "": "tipped edged fringed bordered tinged washed banded blotched",
})  # fmt: skip
SHAPES = {
    "bill": _each({
        "cone": "cone conical stubby thick stout triangular",
        "curved": "curved decurved downcurved curves curving down_curved upturned sickle",
        "dagger": "dagger daggerlike spear chisel long",
        "hooked": "hooked hook",
        "needle": "needle needlelike",
        "spatulate": "spatulate spoon flat flattened",
        "all-purpose": "thin slender slim fine",
        "specialised": "crossed pouched",
    }),
    "wing": _each({
        "rounded": "rounded round", "pointed": "pointed pointy", "broad": "broad wide",
        "tapered": "tapered tapering narrow", "long": "long",
    }),
    "tail": _each({
        "forked": "forked fork scissor", "rounded": "rounded round", "notched": "notched cleft",
        "fan-shaped": "fan fanned", "pointed": "pointed pointy wedge graduated tapered", "squared": "square squared",
    }),
}  # fmt: skip
PLACES = _each({
    _place(("crown",)): "crown crowns top_of_the_head top_of_its_head",
    _place(("crown",), "detail"): "forehead foreheads forecrown",
    _place(("crown",), pattern="capped"): "cap caps",
    _place(("crown",), pattern="crested"): "crest crests topknot",
    _place(("bill",)): "bill bills beak beaks",
    _place(("bill",), "detail"): "mandible mandibles",
    _place(("eye",)): "eye eyes iris irises irides",
    _place(("throat",)): "throat throats bib gorget foreneck",
    _place(("throat",), "detail"): "chin chins",
    _place(("nape",)): "nape napes hindneck back_of_the_neck back_of_the_head",
    _place(("nape",), "detail"): "collar cheek cheeks",
    _place(("nape", "throat"), "region"): "neck necks",
    _place(("crown", "throat"), "detail"): "face faces",
    _place(_HEAD): "head heads hood hoods",
    _place(("eye",), "detail", pattern="masked"): "mask masks face_mask eye_mask facial_mask eye_patch",
    _place(("eye",), "detail", pattern="eyering"): "eyering eyerings eye_ring eye_rings spectacles orbital_ring"
                                                   " ring_around_the_eye",
    _place(("eye",), "detail", pattern="eyebrow"): "eyebrow eyebrows supercilium supercilia superciliary brow eye_brow",
    _place(("eye",), "detail", pattern="eyeline"): "eyeline eyelines eyestripe eye_line eye_lines eye_stripe"
                                                   " eye_stripes",
    _place(("eye",), "detail", pattern="malar"): "malar malars moustache mustache moustachial whisker",
    _place(("back",)): "back backs mantle",
    _place(("back",), "detail"): "rump rumps scapulars",
    _place(("breast",)): "breast breasts chest chests",
    _place(("breast",), "detail"): "necklace breastband",
    _place(("belly",)): "belly bellies abdomen stomach tummy underbelly underbellies",
    _place(("belly",), "detail"): "flank flanks sides vent undertail under_tail",
    _place(("leg",)): "leg legs feet foot toes tarsi",
    _place(("wing",)): "wing wings upperwing upperwings",
    _place(("wing",), "detail"): "wingtip wingtips primaries secondaries tertials coverts shoulder shoulders epaulet"
                                " epaulets epaulettes speculum flight_feathers underwing underwings wing_coverts",
    _place(("wing",), "detail", "striped"): "wingbar wingbars wing_bar wing_bars",
    _place(("tail",)): "tail tails rectrices",
    _place(("tail",), "detail"): "outer_tail outer_rectrices outer_feathers tail_coverts uppertail",
    _place(_ABOVE, "region"): "upperparts upperpart upper_parts upperside upper_body",
    _place(_BELOW, "region"): "underparts underpart under_parts under_part underside undersides lower_parts"
                             " underbody front",
})  # fmt: skip
# The words for one part alone, by which learnt links are judged.
PART_OF_WORD = {
    word: part_of(own.features[0]) for word, own in PLACES.items() if len({*map(part_of, own.features)}) == 1
}
SIDES = _each({_place(_ABOVE, "region"): "above on_top dorsally", _place(_BELOW, "region"): "below beneath underneath"})
# The second half of "red-breasted", and the noun that it stands for.
_NOUN_OF = _each({
    "crown": "crowned", "cap": "capped", "crest": "crested", "bill": "billed beaked", "eye": "eyed",
    "throat": "throated", "chin": "chinned", "nape": "naped", "neck": "necked", "face": "faced", "rump": "rumped",
    "head": "headed hooded", "mask": "masked", "back": "backed", "breast": "breasted chested", "belly": "bellied",
    "leg": "legged footed", "wing": "winged", "shoulder": "shouldered", "tail": "tailed", "brow": "browed",
})  # fmt: skip
HAVING = {word: PLACES[noun] for word, noun in _NOUN_OF.items()}
# Small areas of colour, and the pattern that each makes.
DETAILS = _each({
    "striped": "streaks streaking streakings stripes striping bars barring striations",
    "spotted": "spots spotting speckles speckling dots flecks mottling",
    "": "streak stripe bar spot dot line lines band bands patch patches tip tips edge edges edging edgings fringes"
        " border borders markings marks wash tinge tint hue sheen gloss iridescence base ring corners flash panel",
})  # fmt: skip
_OTHER_LOOKS = (
    "bright brighter brilliant vivid vibrant deep rich dark darker pale paler light lighter dull duller drab glossy"
    " shiny iridescent metallic warm pure bold faint heavy small smaller large larger big little tiny medium sized"
    " short shorter longer straight sharp strong massive huge stocky plump distinct distinctive conspicuous prominent"
    " striking indistinct broken shaggy two coloured colored shaped off slight contrasting upper lower outer inner"
    " central entire"
)
_WHOLE_BIRD = (
    "bird birds songbird seabird passerine plumage body bodies feather feathers color colour coloration colouration"
)
_NOT_THE_BIRD = (
    "egg eggs eggshell clutch clutches nest nests berry berries fruit fruits flower flowers leaves seeds list"
)

_LOOKS = {*COLOURS, *PATTERNS, *_OTHER_LOOKS.split()}.union(*SHAPES.values())
WORD_LIST = Vocabulary(
    {
        **dict.fromkeys(_WHOLE_BIRD.split(), Meaning("bird")),
        **{word: Meaning("marking", forms=(pattern,) if pattern else ()) for word, pattern in DETAILS.items()},
        **{
            word: Meaning(
                "look", COLOURS.get(word, ""), tuple(own[word] for own in (PATTERNS, *SHAPES.values()) if own.get(word))
            )
            for word in _LOOKS
        },
        **HAVING,
        **SIDES,
        **PLACES,
    },
    {"": 2, **dict.fromkeys(_NOT_THE_BIRD.split(), -10)},
)

# Words such as "long" and "sides" describe a bird only in company, so alone they do not count.
_AMBIGUOUS = (
    "long flat fine thin thick round wide broad narrow fan fork hook cone needle spoon spear crossed square front sides"
    " foot horn straw flesh fleshy ash lime rose gold salmon navy peach fawn solid uniform uniformly base line lines"
    " marks spot ring band bands banded edge edges border borders bordered corners panel flash"
)
VISUAL_WORDS = frozenset(
    {*COLOURS, *PATTERNS, *PLACES, *HAVING, *DETAILS, "dark", "pale", "glossy", "iridescent"}.union(*SHAPES.values())
    - set(_AMBIGUOUS.split())
)
