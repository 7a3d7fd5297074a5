"""Captions and articles to a vocabulary."""

import random
from collections.abc import Iterable, Sequence

from zslengine.birds.phrases.lexicon import WORD_LIST
from zslengine.birds.phrases.vocabulary import Vocabulary
from zslengine.methods.reader.pointing.pointer import Pointer
from zslengine.methods.reader.words.kinds import Embed, learn_kinds
from zslengine.methods.reader.words.looks import coloured_sentences, learn_looks, tokens_of
from zslengine.methods.reader.words.meanings import learn_meanings

MOST_SENTENCES = 20_000  # of each kind
FEWEST_USES = 3


def learn_vocabulary(
    captions: Sequence[str], articles: Iterable[str], pointer: Pointer, embed: Embed, words: str, seed: int
) -> Vocabulary:
    """`words` says whose meanings it has: "learnt", "listed" or "both"."""
    draw = random.Random(seed)
    described, others, captioned = (
        [tokens for text in draw.sample(own, min(len(own), MOST_SENTENCES)) for tokens in tokens_of(text)]
        for own in (*coloured_sentences(articles), captions)
    )
    looks = learn_looks([*described, *captioned[: MOST_SENTENCES // 4]], others) or WORD_LIST.looks
    kinds = {} if words == "listed" else learn_kinds([*described, *captioned], FEWEST_USES, embed)
    return Vocabulary(learn_meanings(kinds, pointer, embed, {} if words == "learnt" else WORD_LIST.meanings), looks)
