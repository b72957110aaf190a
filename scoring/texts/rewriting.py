"""DOVE's distortion: how far a model's rewrite, made from a text's codes alone, is from it."""

import numpy as np

from llms.client import Endpoint
from scoring.texts import asking
from scoring.texts.clustering import Coding
from scoring.texts.corpus import Corpus
from scoring.texts.naming import Namer

PANEL = 40


class Rewriter:
    """Every codebook meets the same texts and the same luck, so that they differ by their codes."""

    def __init__(self, corpus: Corpus, endpoint: Endpoint, namer: Namer, seed: int) -> None:
        self._corpus, self._endpoint, self._namer, self._seed = corpus, endpoint, namer, seed
        self._panel = np.random.RandomState(seed).permutation(len(corpus.sizes))[:PANEL]
        self._known: dict[tuple[str, ...], np.ndarray] = {}

    def __call__(self, coding: Coding) -> float:
        texts, names = self._corpus.texts, self._namer.names(coding)
        briefs = [tuple(sorted({names[k] for k in self._drawn(coding, t)})) for t in self._panel]
        if new := [brief for brief in dict.fromkeys(briefs) if brief not in self._known]:
            written = asking.rewrites_of(new, self._endpoint)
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
