"""Learn what kind each word is from the company that it keeps. A few examples of each kind start it off."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from sklearn.linear_model import LogisticRegression

from zslengine.birds.marks.vocabulary import COLOURS, FEATURES
from zslengine.birds.phrases.words import PLUMAGES, SIDES, SMALL_WORDS
from zslengine.methods.common.whitening import unit
from zslengine.methods.reader.words.looks import Tokens

# They say that "wing" is a place, and not which. Where each place lies is learnt from photos alone.
_EXAMPLES = {
    "look": " ".join(COLOURS) + " long short small large bright dark pale thin curved pointed hooked striped spotted"
    " plain tipped colored upper broad",
    "place": " ".join(FEATURES)
    + " head wings legs feet neck face cheeks crest mask coverts underparts flanks breasted",
    "marking": "patch stripe stripes spots streaks markings tips line band bars edges tinge",
    "bird": "bird birds body plumage feathers color coloring",
    "other": "size length species compared found measures weighs covering extends becoming sitting branch water can"
    " cm similar subspecies flight one other rest relation shows eggs song often",
}
EXAMPLES = {word: kind for kind, words in _EXAMPLES.items() for word in words.split()}
NEIGHBOURS = 60
ROUNDS = 2
SURE_FROM = 0.5
TERM_FROM = 4  # times the uses that a word needs

Embed = Callable[[Sequence[str]], np.ndarray]


def learn_kinds(sentences: Sequence[Tokens], fewest: int, embed: Embed) -> dict[str, str]:
    """For the words of these sentences about looks, and for the pairs of nouns that are names of their own."""
    counts = Counter(word for sentence in sentences for word in sentence)
    fixed = {*SMALL_WORDS, *PLUMAGES, *SIDES}
    words = [word for word, count in counts.items() if count >= fewest and word.isalpha() and word not in fixed]
    pairs = Counter(pair for sentence in sentences for pair in pairwise(["", *sentence, ""]))
    kinds = examples = {word: kind for word, kind in EXAMPLES.items() if word in counts}
    known, meanings = [row for row, word in enumerate(words) if word in examples], embed(words)
    if len(set(labels := [examples[words[row]] for row in known])) > 1:
        for _ in range(ROUNDS):
            table = np.hstack([_company(words, pairs, counts, kinds), meanings])
            line = LogisticRegression(C=30, class_weight="balanced", max_iter=500).fit(table[known], labels)
            chances = line.predict_proba(table)
            sure = zip(words, line.classes_[chances.argmax(axis=1)].tolist(), chances.max(axis=1), strict=True)
            kinds = {word: kind for word, kind, chance in sure if chance >= SURE_FROM} | examples
    kinds = {word: kind for word, kind in kinds.items() if kind != "other"} | dict.fromkeys(SIDES, "place")
    return kinds | _terms(sentences, pairs, kinds, TERM_FROM * fewest)


def _company(
    words: list[str], pairs: Counter[tuple[str, str]], counts: Counter[str], kinds: dict[str, str]
) -> np.ndarray:
    """(words, features): the roots of the shares of what stands before and after each word, by word and by kind."""
    common = [word for word, _ in counts.most_common(NEIGHBOURS)]
    classes = ["", "?", *_EXAMPLES, *set(SMALL_WORDS.values())]
    column = {name: at for at, name in enumerate([*common, *(f"<{name}>" for name in sorted(classes))])}
    row_of, table = {word: row for row, word in enumerate(words)}, np.zeros((len(words), 2, len(column)), np.float32)
    for pair, count in pairs.items():
        for side, (word, beside) in enumerate((pair, pair[::-1])):
            if word in row_of:
                kind = SMALL_WORDS.get(beside) or kinds.get(beside, "?" if beside else "")
                table[row_of[word], side, column[f"<{kind}>"]] += count
                if beside in column:
                    table[row_of[word], side, column[beside]] += count / 2
    return unit(np.sqrt(table)).reshape(len(words), -1)


def _terms(
    sentences: Sequence[Tokens], pairs: Counter[tuple[str, str]], kinds: dict[str, str], fewest: int
) -> dict[str, str]:
    """Such as "wing bars", "upper parts" and "top of the head", whose places their last words do not give."""
    terms = [
        f"{first} {second}"
        for (first, second), count in pairs.items()
        if count >= fewest
        and ((kinds.get(first), kinds.get(second)) == ("place", "marking") or second in ("parts", "side"))
        and (first in kinds or first == "under")
    ]
    pieces = Counter(
        " ".join(sentence[at - 1 : at + 3])
        for sentence in sentences
        for at, word in enumerate(sentence[:-2])
        if word == "of" and at and sentence[at - 1] in ("top", "back") and kinds.get(sentence[at + 2]) == "place"
    )
    return dict.fromkeys([*terms, *(term for term, count in pieces.items() if count >= fewest)], "place")
