"""The settings and inputs of the model of terms and phrases."""

from typing import Literal

from pydantic import Field

from zslengine.birds.phrases.storage import read_texts
from zslengine.core.errors import UserError
from zslengine.core.files import Arrays
from zslengine.data.articles import read_articles
from zslengine.methods.common.alignment import levelling_caveat
from zslengine.methods.common.alignment_inputs import DrawnPool, PhotoVectors
from zslengine.methods.common.alignment_settings import BALANCE, POOL, RIDGE, SOFTNESS, AlignmentSettings, Pool
from zslengine.methods.inputs.descriptions import articles_folder
from zslengine.methods.inputs.marks import FieldMarks
from zslengine.methods.phrases import controls
from zslengine.methods.phrases.description_space import DescriptionSpace, class_texts
from zslengine.methods.phrases.model import PhrasesModel
from zslengine.methods.plan import Input, Plan
from zslengine.methods.spec import Spec
from zslengine.store.catalogue import built_in


class PhrasesSettings(AlignmentSettings):
    pool: Pool = Field("none", description=POOL)
    balance: float = Field(1, ge=0, le=1, description=BALANCE)
    softness: float = Field(0.05, ge=0.005, le=1, description=SOFTNESS)
    ridge: float = Field(0.5, ge=1e-6, le=1e6, description=RIDGE)
    shrinkage: float = Field(1, ge=1e-3, le=1e6, description="Higher values whiten the features less.")
    phrase_weight: float = Field(
        0.25, ge=0, le=100, description="How much shared phrases make two articles alike, where shared terms count 1."
    )
    mark_weight: float = Field(
        0.3, ge=0, le=100, description="Weight of the match between a photo's field marks and an article's phrases."
    )
    control: Literal["none", "no-names", "shuffled"] = Field(
        "none", description="Remove the species' names from the articles, or deal the articles to the wrong classes."
    )

    searchable = AlignmentSettings.searchable | {"phrase_weight"}


class TermsAndPhrases(Input):
    options = ("articles",)

    def __init__(self, plan: Plan) -> None:
        classes, control = plan.split.classes, plan.settings.control
        if folder := articles_folder(plan):
            articles = read_articles(folder, classes)
            if control == "no-names":
                articles = controls.without_names(classes, articles)
                plan.notes.append("A control: species' names are removed.")
            elif control == "shuffled":
                articles = controls.shuffled(articles, plan.request.seed)
                plan.notes.append("A control: each class has another's article.")
            self.texts = class_texts(classes, articles)
        elif control != "none":
            raise UserError(f"The control {control} changes the articles' text. Give their folder with --articles.")
        else:
            self.texts = read_texts(built_in("phrases")).for_classes(classes)
            plan.notes.append("No articles were given, so the classes are described by the built-in terms and phrases.")

    def class_tables(self) -> Arrays:
        terms, claims = DescriptionSpace(self.texts).classes
        return {"semantics": terms, "claims": claims}


SPEC = Spec(
    "phrases",
    "Terms and phrases",
    "Our text model. Set `pool` to make it transductive, and `control` to spoil the articles.",
    PhrasesSettings,
    (PhotoVectors, DrawnPool, TermsAndPhrases, FieldMarks),
    PhrasesModel,
    files=("terms.json", "phrases.json"),
    favours_seen=True,
    caveats=levelling_caveat,
)
