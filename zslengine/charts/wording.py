"""The sentences around the explorer, which the page and the report share. All are plain text."""

from zslengine.analysis.embeddings.pairs import Pair
from zslengine.data.dataset import OWN
from zslengine.maps.atlas import has_full_atlas

MEASURES_INTRODUCTION = (
    "AIBE names four biases between photos and descriptions, and between seen and unseen classes. They are measured "
    "here in the embedding space, where photos and centres are vectors of length 1, and not on the map."
)
UNLABELLED_INTRODUCTION = (
    "These photos have no labels, so no answer can be called right or wrong. The choice among the unseen classes "
    "assumes that each photo shows one of them. The choice among all classes does not, and may favour the seen ones."
)


def class_nouns(dataset: str) -> tuple[str, str]:
    return ("class", "classes") if dataset in ("SUN", OWN) else ("species", "species")


def heading(pair: Pair) -> str:
    return "What the USA loss does" if pair.are_twins else "Two runs, photo by photo"


def story(pair: Pair) -> str:
    """What the first screen shows, and what it means."""
    if "unlabelled" in pair.scopes:
        return _unlabelled_story(pair)
    left, right = pair.models
    before, after = (f"{model.figures['zsl']:.1f}%" for model in pair.models)
    classes = f"{pair.atlas.split.unseen.sum()} unseen {class_nouns(pair.atlas.split.dataset)[1]}"
    if pair.are_twins:
        return (
            f"The model has no labelled photo of {classes}, so it names each photo (a dot) after the nearest diamond, "
            "which it places from a description alone. Unseen semantic alignment (USA) is a loss that pulls the "
            f"diamonds towards unlabelled photos, and it takes accuracy from {before} to {after}."
        )
    return (
        f"Each dot is a photo, shown with the answers of {left.title} on the left and of {right.title} on the right. "
        f"On the {classes}, of which neither run has a labelled photo, they are {before} and {after} accurate."
    )


def _unlabelled_story(pair: Pair) -> str:
    (left, right), photos = pair.models, pair.atlas.within("unlabelled")
    differing = (left.contests["unseen"].named != right.contests["unseen"].named)[photos].sum()
    opening = (
        f"Each dot is one of {photos.sum():,} unlabelled photos, coloured by its predicted class among the "
        f"{pair.atlas.split.unseen.sum()} unseen ones. "
    )
    if pair.are_twins:
        opening += (
            "Unseen semantic alignment (USA) pulls the diamonds, which are placed from descriptions alone, towards "
            f"such photos, and it changes {differing:,} of the predictions."
        )
    else:
        opening += f"{left.title}, on the left, and {right.title} disagree on {differing:,}."
    if "unseen" not in pair.scopes:
        return f"{opening} With no labels, their accuracy is unknown."
    before, after = (f"{model.figures['zsl']:.1f}%" for model in pair.models)
    return f"{opening} On the labelled unseen photos, accuracy is {before} on the left and {after} on the right."


def map_notes(pair: Pair) -> list[str]:
    """How to read the map."""
    notes = [
        "Both panels share one layout of the photos. A centre is drawn among what lies nearest to it, and a map "
        "distorts distances: the numbers are the true ones."
    ]
    if not pair.are_twins:
        notes.append(f"The layout and the neighbours are those of {pair.atlas.run.name}.")
        notes += [
            f"{model.title} is not an AIBE run, so it has no diamonds." for model in pair.models if not model.twin
        ]
        if "all" not in pair.scopes:
            notes.append("The two runs have only the unseen photos in common.")
    return notes


def map_lacks(pair: Pair) -> list[str]:
    """What is missing from runs that have no atlas."""
    owner, lacks = pair.atlas.run, []
    for run in dict.fromkeys([owner, *(model.run for model in pair.models if model.twin)]):
        if not has_full_atlas(run):
            own = "trustworthiness" if run == owner else "diamonds on this map"
            lacks.append(
                f"{run.name} is an older run: it lacks training history, seen photos, three of the four biases and "
                f"{own}. Train it again for them."
            )
    return lacks
