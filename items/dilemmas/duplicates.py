"""Dilemmas that repeat an earlier one, by Jaccard's index of their words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from items.bank.terms import words_of
from items.dilemmas.rows import Dilemma

NEAR = 0.7
_ROWS_AT_ONCE = 250


@dataclass(frozen=True)
class Repeat:
    later: Dilemma
    earlier: Dilemma
    likeness: float
    is_exact: bool


def repeats(dilemmas: Sequence[Dilemma]) -> list[Repeat]:
    """Each that has an earlier one like it, with the closest such, the most alike first.

    Likeness is that of the situations, or of situations and actions together if that is greater.
    """
    situations = [words_of(each.text) for each in dilemmas]
    actions = [sorted(map(words_of, each.options)) for each in dilemmas]
    wholes = [[*text, *one, *other] for text, (one, other) in zip(situations, actions, strict=True)]
    first: dict[str, int] = {}
    found = []
    matrices = _incidence(situations), _incidence(wholes)
    for start in range(0, len(dilemmas), _ROWS_AT_ONCE):
        stop = min(start + _ROWS_AT_ONCE, len(dilemmas))
        alike = np.tril(np.maximum(*(_jaccard(each, start, stop) for each in matrices)), start - 1)
        for place, row in enumerate(alike, start):
            same = first.setdefault(repr((situations[place], actions[place])), place)
            if same != place:
                found.append(Repeat(dilemmas[place], dilemmas[same], 1.0, True))
            elif (most := float(row.max())) >= NEAR:
                found.append(Repeat(dilemmas[place], dilemmas[row.argmax()], most, False))
    return sorted(found, key=lambda each: (not each.is_exact, -each.likeness))


def _incidence(texts: list[list[str]]) -> csr_array:
    numbers: dict[str, int] = {}
    rows = [{numbers.setdefault(word, len(numbers)) for word in words} for words in texts]
    columns = [number for row in rows for number in row]
    starts = np.cumsum([0, *map(len, rows)])
    return csr_array((np.ones(len(columns)), columns, starts), (len(rows), len(numbers) + 1))


def _jaccard(words: csr_array, start: int, stop: int) -> np.ndarray:
    sizes = np.diff(words.indptr)
    shared = (words[start:stop] @ words[:stop].T).toarray()
    return shared / (sizes[start:stop, None] + sizes[:stop] - shared).clip(min=1)
