"""The reader's settings, inputs and figures."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import Field

from zslengine.core.errors import UserError, some
from zslengine.core.files import Arrays
from zslengine.core.settings import Settings
from zslengine.data.articles import read_articles
from zslengine.data.captions import caption_files, read_captions
from zslengine.data.corpus import corpus_files
from zslengine.data.dataset import name_key
from zslengine.data.own.folder import visible_entries
from zslengine.data.photo_tree import photos_under
from zslengine.data.splits import Role
from zslengine.methods.common.whitened_centres import photo_vectors
from zslengine.methods.inputs.features import PhotoFeatures, part_features, whole_features
from zslengine.methods.inputs.marks import FieldMarks, marks_for
from zslengine.methods.inputs.photos import Photos
from zslengine.methods.plan import Input, Plan
from zslengine.methods.reader.model import ReaderModel
from zslengine.methods.spec import Figure, Spec

if TYPE_CHECKING:
    from zslengine.methods.trainer import Trainer

NO_ENCODER = "none"


class ReaderSettings(Settings):
    epochs: int = Field(8, ge=1, le=1000, description="Passes over the captions.")
    photos_per_class: int = Field(
        20, ge=1, le=100_000, description="Photos of each class whose patches are read, to learn and test pointing."
    )
    words: Literal["both", "learnt", "listed"] = Field(
        "both", description="Whose meanings the grammar reads with: the learnt ones, the word list's, or both."
    )
    text_encoder: str = Field(
        "sentence-transformers/all-MiniLM-L6-v2",
        description=f"The model that gives, in training, the words that captions lack. Or {NO_ENCODER}.",
    )
    control: Literal["none", "shuffled"] = Field("none", description="Deal the captions to the wrong photos.")

    @property
    def uses_parts(self) -> bool:
        return True

    @property
    def needs_patches(self) -> bool:
        return True


class WholeAndParts(PhotoFeatures):
    def photo_tables(self, trainer: "Trainer") -> Arrays:
        return {"features": photo_vectors(whole_features(trainer), part_features(trainer))}


class NeededMarks(FieldMarks):
    def prepare(self, trainer: "Trainer") -> None:
        trainer.marks = marks_for(trainer)


class Captions(Photos):
    """Training is given those of the training photos alone."""

    annotations = "captions of CUB's photos"
    options = ("captions",)

    def __init__(self, plan: Plan) -> None:
        if plan.split.dataset != "CUB" or plan.data().attributes is None:
            raise UserError("The reader learns from CUB, with its attribute table. Give that folder with --data.")
        if plan.request.captions is None:
            raise UserError("The reader learns from sentences about each photo. Give their folder with --captions.")
        self._folder, self._plan = plan.request.captions, plan
        caption_files(self._folder, self._paths(Role.TRAIN, Role.TEST_UNSEEN))
        plan.notes.append("It learnt from captions of the seen classes' photos, which the papers did not have.")
        if plan.settings.control == "shuffled":
            plan.notes.append("A control: each training photo has another's captions.")

    def for_training(self) -> list[list[str]]:
        captions = read_captions(self._folder, self._paths(Role.TRAIN))
        if self._plan.settings.control == "shuffled":
            return [captions[at] for at in np.random.default_rng(self._plan.request.seed).permutation(len(captions))]
        return captions

    def for_measuring(self) -> list[list[str]]:
        return read_captions(self._folder, self._paths(Role.TEST_UNSEEN))

    def _paths(self, *roles: Role) -> list[str]:
        return [self._plan.split.paths[row] for row in self._plan.split.rows(*roles)]


class Articles(Input):
    """Each class's; any corpus; and any further species, which come with photos."""

    options = ("articles", "corpus", "more_species")

    def __init__(self, plan: Plan) -> None:
        self.corpus = plan.request.corpus
        if self.corpus:
            corpus_files(self.corpus)
            plan.notes.append("Its topics come from a corpus of articles, which may hold those of unseen classes.")
        if not (folder := plan.request.articles or self.corpus):
            raise UserError("The reader needs an article on each class. Give their folder with --articles.")
        self.of_classes = read_articles(folder, plan.split.classes)
        self.of_further: dict[str, str] = {}
        self.photos: dict[str, list[Path]] = {}  # of the further species
        if plan.request.more_species:
            self._read_further(plan.request.more_species, plan)

    def _read_further(self, folder: Path, plan: Plan) -> None:
        """`images/<name>/*`, cut to the bird, and `articles/<name>.txt`."""
        if (folder / "images").is_dir():
            trees = {own: photos_under(own).paths for own in visible_entries(folder / "images") if own.is_dir()}
            self.photos = {own.name: [own / path for path in paths] for own, paths in trees.items() if paths}
        if not self.photos:
            raise UserError(f"{folder} has no photos in images/<species>. Add them, and articles/<species>.txt.")
        self.of_further = dict(zip(self.photos, read_articles(folder / "articles", list(self.photos)), strict=True))
        taken = {*map(name_key, plan.split.classes), *(text.strip() for text in self.of_classes)}
        if shared := [name for name, text in self.of_further.items() if taken & {name_key(name), text.strip()}]:
            raise UserError(f"{folder} has {some(shared)}, which the split has too. Remove them from it.")
        plan.notes.append(f"It learnt from {len(self.photos)} further species, which the papers did not have.")


SPEC = Spec(
    "reader",
    "Learnt reader",
    "Learns from captions where each phrase lies on a bird and how it looks, and reads any description as a class.",
    ReaderSettings,
    (Captions, WholeAndParts, Articles, NeededMarks),
    ReaderModel,
    figures=(
        Figure("caption_top1", "One caption picks its species"),
        Figure("caption_top5", "One caption has its species in the first five"),
        Figure("phrase_links", "Phrases that link most to their own part"),
        Figure("pointing", "Phrases that point near their keypoint"),
        Figure("colour_agreement_with_captions", "Colour marks that agree with the captions"),
    ),
    files=("words.json", "phrases.json"),
    favours_seen=True,
)
