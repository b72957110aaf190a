"""From texts to the embeddings of the values that they endorse. It all stays in memory."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from llms import embeddings
from llms.client import Endpoint
from scoring.texts import limits, sentences
from tabular.errors import InputError

EXTRACTORS = ("llm", "sentences")
_AT_ONCE = 256

# What is being done, and how many steps of how many are finished.
Progress = Callable[[str, int, int], None]


def silent(stage: str, done: int, total: int) -> None:
    """The progress callback of a caller that wants none."""


@dataclass(frozen=True)
class Extractor:
    """With an endpoint, texts are sent to it: the caller sees to it that they may be."""

    embed: Callable[[Sequence[str]], np.ndarray]  # a row of length 1 for each text
    embedding: str  # its name, since a codebook is of no use with another
    endpoint: Endpoint | None = None

    @classmethod
    def at(cls, place: Path, endpoint: Endpoint | None = None) -> "Extractor":
        """With the embedding model in the folder `place`."""
        return cls(partial(embeddings.embed, place=place), embeddings.MODEL, endpoint)

    @property
    def name(self) -> str:
        return "llm" if self.endpoint else "sentences"


@dataclass(frozen=True, eq=False)
class Described:
    """As identifying as the texts themselves, so never store it. Lists go by text."""

    extractor: Extractor
    descriptions: list[list[str]] = field(repr=False)  # empty where a text yields none
    vectors: list[np.ndarray] = field(repr=False)  # a row for each description
    wholes: np.ndarray = field(repr=False)  # a row for each text
    writers: np.ndarray = field(repr=False)  # a number for each text

    def __len__(self) -> int:
        return len(self.descriptions)

    def take(self, places: Sequence[int] | np.ndarray) -> "Described":
        places = np.asarray(places, int)
        return Described(
            self.extractor,
            [self.descriptions[place] for place in places],
            [self.vectors[place] for place in places],
            self.wholes[places],
            self.writers[places],
        )

    def usable(
        self, weights: Sequence[float] | np.ndarray | None, source: str
    ) -> tuple[np.ndarray, np.ndarray]:
        """The places of the texts with a description and a weight, and those weights at mean 1."""
        given = np.ones(len(self)) if weights is None else np.asarray(weights, float)
        if given.shape != (len(self),) or not (np.isfinite(given) & (given >= 0)).all():
            raise InputError(f"{source} needs one weight of 0 or more for each text.")
        places = np.flatnonzero((given > 0) & np.array(list(map(bool, self.descriptions)), bool))
        limits.check_writers(len(np.unique(self.writers[places])), source)
        scaled = given[places] / given[places].max()
        return places, scaled / scaled.mean()


def describe(
    texts: Sequence[str],
    extractor: Extractor,
    *,
    writers: Sequence[Hashable] | None = None,
    progress: Progress = silent,
) -> Described:
    """Without `writers`, each text has a writer of its own."""
    limits.check_size(texts, "The set of texts")
    numbers: dict[Hashable, int] = {}
    named = range(len(texts)) if writers is None else writers
    numbered = [numbers.setdefault(w, len(numbers)) for w, _ in zip(named, texts, strict=True)]
    worded = list(filter(sentences.has_words, texts))
    if extractor.endpoint:
        from scoring.texts import asking

        found = asking.values_in(worded, extractor.endpoint, partial(progress, "Listing values"))
    else:
        found = list(map(sentences.split, worded))
    by_text = dict(zip(worded, found, strict=True))
    descriptions = [by_text.get(text, []) for text in texts]
    wanted = {line for lines in found for line in lines} | set(worded if extractor.endpoint else ())
    known = _embedded(wanted, extractor, progress)
    nothing = np.zeros(len(next(iter(known.values()), ())), np.float32)
    vectors = [
        np.array([known[line] for line in lines], np.float32).reshape(len(lines), len(nothing))
        for lines in descriptions
    ]
    wholes = [
        known.get(text, nothing) if extractor.endpoint else unit(rows.sum(axis=0))
        for text, rows in zip(texts, vectors, strict=True)
    ]
    return Described(extractor, descriptions, vectors, np.array(wholes), np.array(numbered, int))


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def _embedded(lines: set[str], extractor: Extractor, progress: Progress) -> dict[str, np.ndarray]:
    # A quantized model's output shifts a little with its batch, so the rows' order must not set it.
    order = sorted(lines, key=lambda line: (len(line), line))
    known: dict[str, np.ndarray] = {}
    for start in range(0, len(order), _AT_ONCE):
        batch = order[start : start + _AT_ONCE]
        known.update(zip(batch, extractor.embed(batch), strict=True))
        progress("Embedding", len(known), len(order))
    return known
