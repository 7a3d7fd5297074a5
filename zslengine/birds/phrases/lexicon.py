"""The word list that links a description's words to parts and field marks. Nothing here is learnt."""

from typing import NamedTuple, TypeVar

from zslengine.birds.phrases.phrase import Plumage, Scope

T = TypeVar("T")


def _each(groups: dict[T, str]) -> dict[str, T]:
    """Each word's meaning. An underscore joins the words of one term."""
    return {word.replace("_", " "): meaning for meaning, words in groups.items() for word in words.split()}


class BodyArea(NamedTuple):
    """Where on the bird a noun points, and the pattern that the noun itself implies."""

    features: tuple[str, ...]
    scope: Scope = "part"
    pattern: str = ""


_HEAD, _ABOVE, _BELOW = ("crown", "nape", "throat"), ("back", "wing", "nape"), ("breast", "belly")
WHOLE_BIRD = BodyArea((*_HEAD, "back", "wing", "tail", *_BELOW), "bird")

COLOURS = _each({
    "black": "black blackish blacker ebony jet_black",
    "blue": "blue bluish blueish bluer azure cerulean cobalt indigo turquoise ultramarine navy cyan sky_blue",
    "brown": "brown brownish browner chocolate sepia umber bronze bronzy earth_brown",
    "buff": "buff buffy buffish buffier tan beige cream creamy sandy tawny fawn ochre ochraceous fulvous straw horn",
    "green": "green greenish greener emerald lime",
    "grey": "grey gray greyish grayish greyer grayer slate slaty slatey ash ashy silver silvery charcoal sooty dusky",
    "olive": "olive olivaceous olive_green",
    "orange": "orange orangish orangey amber peach apricot",
    "pink": "pink pinkish pinker rose rosy salmon flesh fleshy",
    "purple": "purple purplish violet lilac lavender mauve magenta",
    "red": "red reddish redder scarlet crimson vermilion vermillion ruby carmine maroon rose_red brick_red blood_red",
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
    BodyArea(("crown",)): "crown crowns top_of_the_head top_of_its_head",
    BodyArea(("crown",), "detail"): "forehead foreheads forecrown",
    BodyArea(("crown",), pattern="capped"): "cap caps",
    BodyArea(("crown",), pattern="crested"): "crest crests topknot",
    BodyArea(("bill",)): "bill bills beak beaks",
    BodyArea(("bill",), "detail"): "mandible mandibles",
    BodyArea(("eye",)): "eye eyes iris irises irides",
    BodyArea(("throat",)): "throat throats bib gorget foreneck",
    BodyArea(("throat",), "detail"): "chin chins",
    BodyArea(("nape",)): "nape napes hindneck back_of_the_neck back_of_the_head",
    BodyArea(("nape",), "detail"): "collar cheek cheeks",
    BodyArea(("nape", "throat"), "region"): "neck necks",
    BodyArea(("crown", "throat"), "detail"): "face faces",
    BodyArea(_HEAD): "head heads hood hoods",
    BodyArea((), pattern="masked"): "mask masks face_mask eye_mask facial_mask eye_patch",
    BodyArea((), pattern="eyering"): "eyering eyerings eye_ring eye_rings spectacles orbital_ring ring_around_the_eye",
    BodyArea((), pattern="eyebrow"): "eyebrow eyebrows supercilium supercilia superciliary brow eye_brow",
    BodyArea((), pattern="eyeline"): "eyeline eyelines eyestripe eye_line eye_lines eye_stripe eye_stripes",
    BodyArea((), pattern="malar"): "malar malars moustache mustache moustachial whisker",
    BodyArea(("back",)): "back backs mantle",
    BodyArea(("back",), "detail"): "rump rumps scapulars",
    BodyArea(("breast",)): "breast breasts chest chests",
    BodyArea(("breast",), "detail"): "necklace breastband",
    BodyArea(("belly",)): "belly bellies abdomen stomach tummy underbelly underbellies",
    BodyArea(("belly",), "detail"): "flank flanks sides vent undertail under_tail",
    BodyArea(("leg",)): "leg legs feet foot toes tarsi",
    BodyArea(("wing",)): "wing wings upperwing upperwings",
    BodyArea(("wing",), "detail"): "wingtip wingtips primaries secondaries tertials coverts shoulder shoulders epaulet"
                                " epaulets epaulettes speculum flight_feathers underwing underwings wing_coverts",
    BodyArea(("wing",), "detail", "striped"): "wingbar wingbars wing_bar wing_bars",
    BodyArea(("tail",)): "tail tails rectrices",
    BodyArea(("tail",), "detail"): "outer_tail outer_rectrices outer_feathers tail_coverts uppertail",
    BodyArea(_ABOVE, "region"): "upperparts upperpart upper_parts upperside upper_body",
    BodyArea(_BELOW, "region"): "underparts underpart under_parts under_part underside undersides lower_parts"
                             " underbody front",
})  # fmt: skip
SIDES = _each(
    {BodyArea(_ABOVE, "region"): "above on_top dorsally", BodyArea(_BELOW, "region"): "below beneath underneath"}
)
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
# A line that lies in this way to the eye has a name of its own.
BY_THE_EYE = _each({
    "eyebrow": "above over", "eyeline": "through behind across", "eyering": "around",
})  # fmt: skip
_PLUMAGES: dict[Plumage, str] = {
    "": "adult adults sexes breeding summer spring",
    "male": "male males he his drake",
    "female": "female females she her hen",
    "young": "juvenile juveniles juvenal immature immatures young chick chicks nestling nestlings fledgling fledglings"
             " hatchlings subadult subadults first_year first_winter second_year second_winter third_winter",
    "non-breeding": "nonbreeding non_breeding winter autumn fall eclipse",
}  # fmt: skip
PLUMAGES = _each(_PLUMAGES)
SEASONS = frozenset({"breeding", "summer", "spring", "winter", "autumn", "fall"})

_GRAMMAR = {
    "modifier": "bright brighter brightly brilliant vivid vibrant deep deeply rich dark darker pale paler light"
                " lighter lightly dull duller drab glossy shiny iridescent metallic warm pure bold faint heavy"
                " heavily finely thinly strongly slightly somewhat very fairly quite rather relatively mostly mainly"
                " largely entirely completely almost all overall predominantly primarily generally usually typically"
                " normally often more less small smaller large larger big little tiny medium sized short shorter longer"
                " longish straight sharp sharply strong massive huge stocky plump distinct distinctive distinctively"
                " conspicuous prominent striking indistinct obvious broken complete shaggy two one single"
                " coloured colored shaped like off otherwise also slight extensive contrasting mid washed_with"
                " tinged_with suffused_with",
    "bird": "bird birds songbird seabird passerine species plumage plumages body bodies feathering coloration"
            " colouration coloring colouring morph it they",
    "position": "upper lower outer inner central entire whole",
    "verb": "is are being appear appears look looks become becomes turn turns remain remains be can may",
    "join": "and or to nor",
    "article": "a an the its their his her some any both",
    "on": "on in across along over through around at down behind of during",
    "with": "with has have having had by show shows showing sports",
    "not": "no not lack lacks lacking lacked without never neither isn't aren't doesn't don't",
    "filler": "feather feathers color colour",
    "foreign": "egg eggs eggshell clutch clutches nest nests berry berries fruit fruits flower flowers tree trees"
               " leaves seeds list oak pine spruce cedar maple mangrove fox squirrel snake deer mouse mice beetle"
               " river island",
    "name": "albatross ani auklet blackbird bluebird bunting cardinal catbird chat chickadee cormorant cowbird"
            " creeper crossbill crow cuckoo dove duck eagle falcon finch flicker flycatcher frigatebird fulmar"
            " gnatcatcher goldfinch goose grackle grebe grosbeak guillemot gull hawk heron hummingbird jaeger jay"
            " junco kestrel kingbird kingfisher kinglet kite kittiwake lark longspur loon magpie martin meadowlark"
            " merganser mockingbird nighthawk nightjar nuthatch oriole owl parrot pelican petrel pewee phoebe pigeon"
            " pipit plover puffin raven redstart robin sandpiper sapsucker scrub shearwater shrike skua sparrow"
            " starling swallow swift tanager teal tern thrasher thrush tit titmouse towhee violetear vireo vulture"
            " wagtail warbler waterthrush waxwing wood woodpecker wren yellowthroat",
}  # fmt: skip
GRAMMAR = _each(_GRAMMAR)
GRAMMAR |= {name + ("es" if name.endswith(("s", "h")) else "s"): "name" for name in _GRAMMAR["name"].split()}
NOT_ADVERBS = frozenset({"family", "subfamily", "july", "fly", "early", "only", "italy", "rarely", "occasionally"})
COMPARING = frozenset(
    {"than", "unlike", "like", "similar", "resemble", "resembles", "resembling", "from", "confused", "compared", "as"}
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
