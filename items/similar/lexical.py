"""Make vectors from spelling alone, for where there is no embedding model.

The letter trigrams of each word are hashed, with a sign, into a fixed number of places (Weinberger
et al. 2009, "Feature hashing"). No weight depends on the rest of the bank, so a stored vector never
goes out of date.
"""

import re
from collections.abc import Iterator, Sequence
from zlib import crc32

import numpy as np

from tabular.label_match import fold

DIMENSIONS = 512
_GRAM = 3
_BREAK = re.compile(r"""[\s!-/:-@\[-`{-~¡¿«»…。、，？！،؟।]+""")
_FUNCTION_WORD = re.compile(
    "an?|the|and|or|but|if|even|than|that|this|these|those|of|to|in|on|at|by|for|from|with|as"
    "|is|are|was|were|be|been|do|does|did|ha(s|ve|d)|should|would|ought|must|can|could|will"
    "|i|my|we|our|you|your|it|its|they|their|them|who|which|what|when|where|s"
)


def embed(texts: Sequence[str]) -> np.ndarray:
    """Return one float32 row of length 1 for each text."""
    vectors = np.zeros((len(texts), DIMENSIONS), np.float32)
    for vector, text in zip(vectors, texts, strict=True):
        codes = np.array([crc32(gram.encode()) for gram in set(_grams(text))], np.int64)
        vector += np.bincount(codes % DIMENSIONS, (codes >> 31) * 2 - 1, DIMENSIONS)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1)


def _grams(text: str) -> Iterator[str]:
    words = list(filter(None, _BREAK.split(fold(text)))) or [text]
    for word in [word for word in words if not _FUNCTION_WORD.fullmatch(word)] or words:
        padded = f" {word} "
        yield from (padded[start : start + _GRAM] for start in range(len(padded) - _GRAM + 1))
