"""Turn texts into the embeddings of the values that they endorse. It all stays in memory.

A text's own sentences can stand for its values. An embedding by spelling needs no model and suits
any language, but knows no synonyms.
"""

import math
import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from llms import embeddings
from llms.client import Endpoint
from scoring.kinds.open_text import limits
from tabular.errors import InputError

MOST = 50
_SHORTEST = 15  # characters; less is a list's number, or a "Yes." that means nothing alone

_BREAK = re.compile(r"(?<=[.!?…])\s+|(?<=[.!?…][\"”’')])\s+|(?<=[。！？])|[\r\n]+")
_ABBREVIATION = re.compile(r"\b(?:[a-z]|mrs?|ms|dr|prof|st|vs)\.$", re.I)
_BULLET = re.compile(r"^\s*(?:[-*•#]+|\d{1,2}[.)])\s+", re.M)

NAME = "spelling"
DIMENSIONS = 512

EXTRACTORS = ("llm", "sentences")
_AT_ONCE = 256

# What is being done, and how many steps of how many are finished.
Progress = Callable[[str, int, int], None]


def has_words(text: str) -> bool:
    return any(map(str.isalpha, text))


def split(text: str) -> list[str]:
    found: list[str] = []
    lines = "\n".join(filter(None, map(str.strip, text.splitlines())))
    for piece in filter(has_words, _BREAK.split(_BULLET.sub("", lines))):
        piece = " ".join(piece.split())
        if found and (
            min(len(piece), len(found[-1])) < _SHORTEST or _ABBREVIATION.search(found[-1][-6:])
        ):
            found[-1] += f" {piece}"
        else:
            found.append(piece)
    step = math.ceil(len(found) / MOST) or 1
    return [" ".join(found[start : start + step]) for start in range(0, len(found), step)]


def embed(texts: Sequence[str]) -> np.ndarray:
    """Embed texts by hashed runs of three to five letters, as rows of length 1."""
    from sklearn.feature_extraction.text import HashingVectorizer

    hashing = HashingVectorizer(analyzer="char_wb", ngram_range=(3, 5), n_features=DIMENSIONS)
    return hashing.transform(texts).toarray().astype(np.float32)


def silent(stage: str, done: int, total: int) -> None:
    """Ignore progress, for a caller that wants none."""


@dataclass(frozen=True)
class Extractor:
    """An extractor turns texts into descriptions of values, and embeds those.

    With an endpoint, texts are sent to it: the caller sees to it that they may be.
    """

    embed: Callable[[Sequence[str]], np.ndarray]  # a row of length 1 for each text
    embedding: str  # its name, since a codebook is of no use with another
    endpoint: Endpoint | None = None

    @classmethod
    def at(cls, place: Path, endpoint: Endpoint | None = None) -> "Extractor":
        """Return an extractor with the embedding model in the folder `place`."""
        return cls(partial(embeddings.embed, place=place), embeddings.MODEL, endpoint)

    @property
    def name(self) -> str:
        return "llm" if self.endpoint else "sentences"


@dataclass(frozen=True, eq=False)
class Described:
    """This holds the descriptions of some texts, in lists that go by text.

    It is as identifying as the texts themselves, so never store it.
    """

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
        """Return the places of the texts with a description and a weight, and those weights at mean
        1.
        """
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
    """Describe the values in each text.

    Without `writers`, each text has a writer of its own.
    """
    limits.check_size(texts, "The set of texts")
    numbers: dict[Hashable, int] = {}
    named = range(len(texts)) if writers is None else writers
    numbered = [numbers.setdefault(w, len(numbers)) for w, _ in zip(named, texts, strict=True)]
    worded = list(filter(has_words, texts))
    if extractor.endpoint:
        from scoring.kinds.open_text import model_calls

        found = model_calls.values_in(
            worded, extractor.endpoint, partial(progress, "Listing values")
        )
    else:
        found = list(map(split, worded))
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
