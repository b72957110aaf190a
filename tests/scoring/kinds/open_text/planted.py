"""Simulated texts whose every sentence is drawn around one of a few known codes."""

import numpy as np

from scoring.kinds.open_text.codebook import Codebook
from scoring.kinds.open_text.descriptions import Described, Extractor, unit

WORDS = ["family", "freedom", "faith", "nature", "safety", "wealth", "honour", "learning"]
CENTRES = np.eye(len(WORDS), 384)


def embed(lines):
    """The sum of the centres of the words that a line holds."""
    return unit(np.array([[word in line for word in WORDS] for line in lines]) @ CENTRES)


EXTRACTOR = Extractor(embed, "planted")


def described(labels, generator, *, centres=CENTRES, noise=0.8, writers=None):
    """`labels` has a row of codes for each text."""
    labels = np.asarray(labels)
    shake = generator.standard_normal((*labels.shape, 384)) * noise / 384**0.5
    vectors = unit(centres[labels] + shake).astype(np.float32)
    lines = [[f"{WORDS[k % 8]} matters {n}" for k in row] for n, row in enumerate(labels)]
    writers = np.arange(len(labels)) if writers is None else np.asarray(writers)
    return Described(EXTRACTOR, lines, list(vectors), unit(vectors.sum(axis=1)), writers)


def sample(shares, count, generator, *, sentences=1, **more):
    labels = generator.choice(len(shares), (count, sentences), p=shares)
    return described(labels, generator, **more)


def true_codebook(count):
    costs = 0.7 * (1 - np.eye(count))
    return Codebook(tuple(WORDS[:count]), CENTRES[:count], 0.03, costs, (), "sentences", "planted")
