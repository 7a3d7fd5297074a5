"""Decide what describes a split's classes: attributes, term weights, or terms and phrases."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from zslengine.birds.phrases.class_texts import ClassTexts
from zslengine.birds.phrases.storage import read_texts
from zslengine.core.errors import UserError
from zslengine.data.articles import read_articles
from zslengine.data.dataset import OWN, Dataset
from zslengine.data.splits import Split
from zslengine.data.term_weights import TermWeights
from zslengine.store.catalogue import built_in
from zslengine.store.tables import read_terms


@dataclass(frozen=True)
class Descriptions:
    semantics: np.ndarray  # (classes, attributes or terms)
    text: TermWeights | None = None
    notes: list[str] = field(default_factory=list)
    texts: ClassTexts | None = None

    @property
    def kind(self) -> str:
        return "text" if self.text else "attributes"


def describe_classes(wanted: str, articles: Path | None, dataset: Dataset | None, split: Split) -> Descriptions:
    """`wanted` is attributes, text or auto."""
    attributes = None
    if dataset and dataset.attributes is not None and set(split.classes) <= set(dataset.classes):
        attributes = dataset.attributes[[dataset.classes.index(name) for name in split.classes]]
    if attributes is not None and (wanted == "attributes" or (wanted == "auto" and articles is None)):
        return Descriptions(attributes)
    if wanted == "attributes":
        raise UserError("Attributes come from a data folder that has them for every class. Give one, or use text.")

    notes = []
    if articles := _articles_folder(articles, dataset, split):
        from zslengine.encoders.tfidf import term_weights  # scikit-learn takes a second to import

        text = term_weights(split.classes, read_articles(articles, split.classes))
    elif dataset and dataset.text:
        text = dataset.text.for_classes(split.classes)
    else:
        text = read_terms(built_in("pzsc")).for_classes(split.classes)
        notes = ["No articles were given, so the classes are described by the built-in term weights."]
    return Descriptions(text.weights, text, notes)


def describe_with_phrases(
    articles: Path | None, dataset: Dataset | None, split: Split, control: str, seed: int
) -> Descriptions:
    from zslengine.methods.phrases import controls
    from zslengine.methods.phrases.description_space import DescriptionSpace, class_texts  # scikit-learn, as above

    notes = []
    if articles := _articles_folder(articles, dataset, split):
        read = read_articles(articles, split.classes)
        if control == "no-names":
            read, notes = controls.without_names(split.classes, read), ["A control: species' names are removed."]
        elif control == "shuffled":
            read, notes = controls.shuffled(read, seed), ["A control: each class has another's article."]
        texts = class_texts(split.classes, read)
    elif control != "none":
        raise UserError(f"The control {control} changes the articles' text. Give their folder with --articles.")
    else:
        texts = read_texts(built_in("phrases")).for_classes(split.classes)
        notes = ["No articles were given, so the classes are described by the built-in terms and phrases."]
    return Descriptions(DescriptionSpace(texts).classes, texts.counts, notes, texts)


def _articles_folder(given: Path | None, dataset: Dataset | None, split: Split) -> Path | None:
    """The built-in terms describe CUB's species, and never stand in for the descriptions of a user's own classes."""
    folder = given or (dataset.articles if dataset else None)
    if folder or split.dataset != OWN:
        return folder
    if dataset is None:
        raise UserError("These features come with no descriptions of their classes. Give their folder with --data.")
    if dataset.attributes is None:
        raise UserError(
            f"Nothing describes the classes in {dataset.folder}. Add attributes.csv or articles/<class>.txt."
        )
    raise UserError(
        f"This needs a text about each class, and {dataset.folder} has none. Add articles/<class>.txt, or give "
        "--articles. Attributes serve aibe, transport, eszsl, zslns and vsc."
    )
