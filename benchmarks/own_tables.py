"""Our own methods on crops: field marks, optimal transport, and the model of terms and phrases."""

from typing import Any

import numpy as np

from benchmarks.lab import Lab
from benchmarks.markdown import spread, table
from zslengine.birds.marks.vocabulary import MARKS, agreeing, mark_support
from zslengine.data.benchmarks.cub import read_cub
from zslengine.methods.phrases.model import PhrasesModel
from zslengine.store.catalogue import BUILT_IN, built_in, marks_of
from zslengine.store.run import RunFolder

TEXT_SPLITS = ("scs", "sce")
PHOTOS_JUDGED = 20


def transport(lab: Lab) -> list[str]:
    def row(**settings: Any) -> list[RunFolder]:
        given = {key: [value] for key, value in settings.items()}
        is_drawn = "imbalance" in settings  # nothing else in these runs is random
        inputs: dict[str, Any] = {"features": BUILT_IN["detector"]}
        return (
            lab.row("transport", "ps", given, **inputs) if is_drawn else [lab.run("transport", "ps", given, **inputs)]
        )

    full = {
        "Pool of unseen photos, without levelling": row(even_within=0),
        "The same with levelling, added after a test result (built in)": row(),
        "Pool of seen and unseen photos": row(pool="mixed"),
        "No pool (inductive)": row(pool="none"),
    }
    tailed = {"Sizes estimated": row(imbalance=20), "Sizes held equal": row(imbalance=20, balance=1)}
    return [
        table(
            "Optimal transport, Proposed Split",
            ["", "accuracy", "unseen", "seen", "H"],
            [[name, *(spread(runs, key) for key in ("zsl", "unseen", "seen", "h"))] for name, runs in full.items()],
        ),
        table(
            "A pool whose largest class is 20 times its smallest",
            ["", "accuracy on the pool", "on all unseen photos", "error of a class's size, in photos"],
            [
                [name, spread(runs, "in_pool", "zsl"), spread(runs, "zsl"), spread(runs, "in_pool", "size_error")]
                for name, runs in tailed.items()
            ],
        ),
    ]


def _phrases(lab: Lab, split: str, **settings: Any) -> RunFolder:
    return lab.run("phrases", split, {key: [value] for key, value in settings.items()}, articles=lab.articles)


def phrases(lab: Lab) -> list[str]:
    rows: dict[str, dict[str, Any]] = {
        "Terms, phrases and marks": {},
        "Without marks": {"mark_weight": 0},
        "Terms alone": {"mark_weight": 0, "phrase_weight": 0},
        "Control: names removed": {"control": "no-names"},
        "Control: articles shuffled": {"control": "shuffled"},
    }
    columns = [(split, pool) for pool in ("none", "unseen") for split in TEXT_SPLITS]
    return [
        table(
            "Recognition from articles, seed 0; the transductive columns assume classes of equal size",
            ["", "inductive SCS", "inductive SCE", "transductive SCS", "transductive SCE"],
            [
                [name, *(spread([_phrases(lab, split, pool=pool, **settings)], "zsl") for split, pool in columns)]
                for name, settings in rows.items()
            ],
        ),
        _described(lab),
    ]


def _described(lab: Lab) -> str:
    """Each colour mark that an unseen class has, typed as a description."""
    cub, describer = read_cub(lab.data), PhrasesModel(built_in("phrases"))
    has = agreeing(mark_support(np.asarray(cub.attributes)))
    shares = has[describer.split.unseen].mean(axis=0)
    asked = [column for column, mark in enumerate(MARKS) if mark.kind == "colour" and shares[column]]
    right = [
        has[cub.classes.index(photo["class"]), column]
        for column in asked
        for photo in describer.rank(describer.describe(MARKS[column].phrase), PHOTOS_JUDGED, unseen_only=True)["photos"]
    ]
    return table(
        "Describe a bird: one colour phrase, among the unseen photos of the Proposed Split",
        ["phrases", f"of the best {PHOTOS_JUDGED} photos, those whose class has the mark", "by chance"],
        [[str(len(asked)), f"{100 * np.mean(right):.1f}", f"{100 * shares[asked].mean():.1f}"]],
    )


def marks(lab: Lab) -> list[str]:
    found = {"ps": built_in("marks")} | {split: marks_of(_phrases(lab, split, pool="none")) for split in TEXT_SPLITS}
    figures = {
        "Colour agreement": ("colour_agreement",),
        "Colour contrast": ("colour_contrast",),
        "Agreement of the commonest colour": ("commonest_colour", "colour_agreement"),
        "Contrast of the commonest colour": ("commonest_colour", "colour_contrast"),
        "Pattern agreement": ("by_kind", "pattern", "agreement"),
        "Agreement of the commonest pattern": ("by_kind", "pattern", "commonest"),
        "Shape agreement": ("by_kind", "shape", "agreement"),
        "Agreement of the commonest shape": ("by_kind", "shape", "commonest"),
        "Calibration error of the confidences": ("calibration_error",),
        "Recoloured part: its mark changed": ("recoloured_changed",),
        "Recoloured part: it took the new colour": ("recoloured_followed",),
        "Other parts: their marks stayed": ("others_stayed",),
    }
    return [
        table(
            "Field marks of unseen classes, seed 0",
            ["", "PS (built in)", "SCS", "SCE"],
            [[name, *(spread([run], *keys) for run in found.values() if run)] for name, keys in figures.items()],
        )
    ]
