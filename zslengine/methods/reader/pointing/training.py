"""Teach the pointer to tell, from a phrase, which photo of a batch it was written about."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from zslengine.birds.marks.evidence import Evidence
from zslengine.birds.marks.vocabulary import FEATURES
from zslengine.core.errors import UserError
from zslengine.core.progress import Progress
from zslengine.encoders.heads import train_head
from zslengine.methods.reader.caption_colours import FAMILIES, agreeing_colours, written_colours
from zslengine.methods.reader.pointing.chunks import LONGEST_CHUNK, chunks
from zslengine.methods.reader.pointing.network import AreaEncoder
from zslengine.methods.reader.pointing.pointer import Pointer

WIDTH, BATCH, LEARNING_RATE = 32, 32, 1e-2
FEWEST_USES = 6
# Adam moves every weight equally fast, and a place's log-odds have further to go.
PLACE_GAIN = 3
PHRASES_KEPT, USUAL_BIRDS = 600, 300


class _Pointing(nn.Module):
    def __init__(self, encoder: AreaEncoder, words: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.looks = nn.Embedding(words + 1, WIDTH, padding_idx=0)
        self.places = nn.Embedding(words + 1, len(FEATURES), padding_idx=0)
        self.looks.weight.data *= 0.02
        self.places.weight.data *= 0

    def forward(self, phrases: Tensor, evidence: Evidence) -> Tensor:
        """(phrases, photos): a mixture over the sites, whose weights the phrase's words give."""
        fits = torch.einsum("qw,psw->qps", self.looks(phrases).sum(dim=1), self.encoder.sites(evidence))
        return (fits + (PLACE_GAIN * self.places(phrases).sum(dim=1)).log_softmax(dim=1)[:, None]).logsumexp(dim=2)


def train_pointer(
    evidence: Evidence, captions: Sequence[Sequence[str]], epochs: int, seed: int, progress: Progress
) -> tuple[Pointer, AreaEncoder]:
    said = [[chunk for caption in own for chunk in chunks(caption)] for own in captions]
    uses = Counter(word for own in said for chunk in own for word in chunk)
    rows = {word: row for row, (word, count) in enumerate(uses.most_common(), start=1) if count >= FEWEST_USES}
    if not rows:
        raise UserError(f"No word occurs {FEWEST_USES} times in the training photos' captions. Give more of them.")
    numbered = [[[rows[word] for word in chunk if word in rows] for chunk in own] for own in said]
    phrases = [
        torch.tensor([chunk + [0] * (LONGEST_CHUNK - len(chunk)) for chunk in own if chunk] or [[0] * LONGEST_CHUNK])
        for own in numbered
    ]
    torch.manual_seed(seed)
    encoder = AreaEncoder(evidence.features.shape[2], WIDTH)
    encoder.standardise_for(evidence)
    network = _Pointing(encoder, len(rows))

    def loss_of(batch: list[int]) -> Tensor:
        owners = torch.repeat_interleave(torch.tensor([len(phrases[row]) for row in batch]))
        return cross_entropy(network(torch.cat([phrases[row] for row in batch]), evidence.take(batch)), owners)

    schedule = {"epochs": epochs, "learning_rate": LEARNING_RATE, "batch_size": BATCH}
    train_head(network, loss_of, len(said), name="Pointing", progress=progress, **schedule)  # type: ignore[arg-type]
    with torch.no_grad():
        sites = encoder.sites(evidence).numpy()
    pairs = Counter(chunk for own in said for chunk in set(own) if len(chunk) == 2 and set(chunk) <= rows.keys())
    pointer = Pointer(
        words=list(rows),
        phrases=[" ".join(pair) for pair in sorted(pairs, key=lambda pair: (-pairs[pair], pair))[:PHRASES_KEPT]],
        uses=np.array([uses[word] for word in rows], np.float32),
        looks=network.looks.weight.detach().numpy()[1:],
        places=PLACE_GAIN * network.places.weight.detach().numpy()[1:],
        usual_birds=np.random.default_rng(seed).permutation(sites)[:USUAL_BIRDS],
        calibration=np.array([1, -1, 0], np.float32),
        colour_gain=np.ones(1),
        colour_offsets=np.zeros((len(FEATURES), len(FAMILIES))),
    )
    return _calibrated(pointer, sites, captions), encoder


def _calibrated(pointer: Pointer, sites: np.ndarray, captions: Sequence[Sequence[str]]) -> Pointer:
    """On phrases such as "red crown", of which a photo's ten captions can say that they are true or false."""
    judged, agrees = agreeing_colours(np.array([written_colours(own) for own in captions]))
    usual = logit(((agrees & judged[..., None]).sum(axis=0) + 0.3) / (judged.sum(axis=0)[:, None] + 3))
    evidence, priors, truths, bases = [], [], [], np.zeros_like(usual)
    for (at, column), query in pointer.colour_queries.items():
        evidence += list(pointer.evidence(query, sites[judged[:, at]]))
        priors += [usual[at, column]] * judged[:, at].sum()
        truths += list(agrees[judged[:, at], at, column])
        bases[at, column] = query.scores(sites[0]) - pointer.evidence(query, sites[0])[0]
    if len(set(truths)) < 2:
        return pointer
    any_phrase = LogisticRegression(fit_intercept=False).fit(evidence, truths).coef_[0]
    # How often a part has each colour is known for these phrases alone.
    gain, trust, bias = (
        LogisticRegression(fit_intercept=False)
        .fit(np.c_[np.array(evidence)[:, 0], priors, np.ones(len(priors))], truths)
        .coef_[0]
    )
    offsets = trust * usual + bias - gain * bases
    return replace(pointer, calibration=any_phrase, colour_gain=np.array([gain]), colour_offsets=offsets)
