"""How often the colours that an article claims are those of CUB's attribute table."""

import numpy as np

from benchmarks.lab import Lab
from benchmarks.markdown import table
from zslengine.birds.marks.vocabulary import MARKS, agreeing, mark_support
from zslengine.data.articles import read_articles
from zslengine.data.benchmarks.classes import UNSEEN_CLASSES
from zslengine.data.benchmarks.cub import read_cub
from zslengine.data.dataset import class_number
from zslengine.methods.phrases.description_space import class_texts


def phrase_reading(lab: Lab) -> list[str]:
    cub = read_cub(lab.data)
    ever_unseen = set().union(*(UNSEEN_CLASSES["CUB"][split] for split in ("ps", "scs", "sce")))
    seen = np.array([class_number(name) not in ever_unseen for name in cub.classes])
    claims = class_texts(cub.classes, read_articles(lab.articles, cub.classes)).claims[seen]
    has, is_colour = agreeing(mark_support(np.asarray(cub.attributes)))[seen], [mark.kind == "colour" for mark in MARKS]
    others_have = (has.sum(axis=0) - has) / (len(has) - 1)
    rows = []
    for name, strength in (("All", 0), ("Those stronger than 0.5", 0.5)):
        claimed = claims > strength
        shares = (f"{100 * truth[claimed & is_colour].mean():.1f}" for truth in (has, others_have))
        rows.append([name, f"{claimed.sum(axis=1).mean():.1f}", *shares])
    title = f"What the articles claim of the {seen.sum()} species that are seen in PS, SCS and SCE"
    return [table(title, ["claims", "marks per article", "colours right", "by chance"], rows)]
