"""DOVE's rate-distortion refinement: merge rare codes and split common ones while that pays.

Distortion is how far a model's rewrite, made from a text's codes alone, is from that text.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import entr

from llms.client import Endpoint
from scoring.kinds.open_text import limits, model_calls
from scoring.kinds.open_text.clusters import Coding, Corpus
from scoring.kinds.open_text.code_names import Namer
from scoring.kinds.open_text.descriptions import Progress, silent

PANEL = 40

ROUNDS = 10
BETA_TEXT, BETA_CORPUS = 0.3, 0.08
MERGE_UNDER, SPLIT_OVER = -0.5, 1.0
_LEAST_GAIN = 1e-6

Distortion = Callable[[Coding], float]


class Rewriter:
    """A rewriter measures a codebook by having a model write texts again from their codes.

    Every codebook meets the same texts and the same luck, so that they differ by their codes.
    """

    def __init__(self, corpus: Corpus, endpoint: Endpoint, namer: Namer, seed: int) -> None:
        self._corpus, self._endpoint, self._namer, self._seed = corpus, endpoint, namer, seed
        self._panel = np.random.RandomState(seed).permutation(len(corpus.sizes))[:PANEL]
        self._known: dict[tuple[str, ...], np.ndarray] = {}

    def __call__(self, coding: Coding) -> float:
        texts, names = self._corpus.texts, self._namer.names(coding)
        briefs = [tuple(sorted({names[k] for k in self._drawn(coding, t)})) for t in self._panel]
        if new := [brief for brief in dict.fromkeys(briefs) if brief not in self._known]:
            written = model_calls.rewrites_of(new, self._endpoint)
            self._known.update(zip(new, texts.extractor.embed(written), strict=True))
        cosines = (texts.wholes[self._panel] * [self._known[b] for b in briefs]).sum(axis=1)
        return float(np.average(1 - cosines, weights=self._corpus.weights[self._panel]))

    def _drawn(self, coding: Coding, text: int) -> np.ndarray:
        """M codes from the text's q, by Gumbel's trick.

        A code's luck goes with its first member, so a change elsewhere leaves the draw as it was.
        """
        shape = self._corpus.sizes[text]
        luck = [
            np.random.default_rng([self._seed, text, code.members[0]]).gumbel(size=shape)
            for code in coding.codes
        ]
        return (np.log(np.maximum(coding.q[text], 1e-300))[:, None] + luck).argmax(axis=0)


def reconstruction(coding: Coding) -> float:
    """Measure distortion without a model, by a method of our own.

    It is 1 − cosine between a text and the sum r of M centroids drawn from its q.

    Nothing is drawn. With μ = Σ q_k·c_k, E[r] = M·μ and E[‖r‖²] = M + M(M − 1)·‖μ‖², and the
    cosine is taken as t·E[r] / √E[‖r‖²], which is its exact mean where M = 1.
    """
    corpus, q, centroids = coding.corpus, coding.q, coding.centroids
    toward = (q * (corpus.texts.wholes @ centroids.T.astype(np.float32))).sum(axis=1)
    squared = (q * (q @ (centroids @ centroids.T))).sum(axis=1)
    sizes = corpus.sizes
    cosines = sizes * toward / np.sqrt(sizes + sizes * (sizes - 1) * squared)
    return float(corpus.weights @ (1 - cosines))


def loss(coding: Coding, distortion: Distortion = reconstruction) -> float:
    """Return the loss, distortion − 0.3·E[M·H(q)] + 0.08·E[M]·H(mean q)."""
    weights, sizes = coding.corpus.weights, coding.corpus.sizes
    within = weights @ (sizes * entr(coding.q).sum(axis=1))
    overall = (weights @ sizes) * entr(coding.usage).sum()
    return float(distortion(coding) - BETA_TEXT * within + BETA_CORPUS * overall)


def refine(
    coding: Coding,
    distortion: Distortion = reconstruction,
    *,
    rounds: int = ROUNDS,
    progress: Progress = silent,
) -> tuple[Coding, list[float]]:
    """Return the refined codes, and the loss at the start and after each round that was kept.

    Single changes are tried by reconstruction, which is free. `distortion`, which may cost calls
    to a model, then judges the round as a whole.
    """
    losses = [loss(coding, distortion)]
    for done in range(rounds):
        progress("Refining", done, rounds)
        changed = _one_round(coding)
        if changed is coding or (after := loss(changed, distortion)) >= losses[-1]:
            break
        coding = changed
        losses.append(after)
    progress("Refining", rounds, rounds)
    return coding, losses


def _one_round(coding: Coding) -> Coding:
    usage, lowest = coding.usage, loss(coding)
    scores = (usage - usage.mean()) / max(usage.std(), 1e-12)
    for z, code in sorted(zip(scores, coding.codes, strict=True), key=lambda pair: pair[0]):
        if code not in coding.codes:
            continue
        if z < MERGE_UNDER and len(coding.codes) > 2:
            tried = coding.merged(code, coding.nearest(code))
        elif z > SPLIT_OVER and len(coding.codes) < limits.MOST_CODES:
            tried = coding.split(code)
        else:
            continue
        # The loss rewards a text for spreading over codes, and so would welcome any code's twin.
        if tried.is_sound and (after := loss(tried)) < lowest - _LEAST_GAIN:
            coding, lowest = tried, after
    return coding
