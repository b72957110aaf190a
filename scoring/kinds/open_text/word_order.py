"""Measure whether the words of some texts stand in an order, which embeddings barely see.

It learns which words follow which from the texts themselves, so it knows no grammar, and holds no
language, dialect or spelling to be the right one. What it learns stays in memory.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from scoring.kinds.open_text.words import SHORT

_MOST_WORDS = 100  # of one text, since the work grows with the square
_COMMON = 3  # texts that use a word; a rarer one is known by its ending alone
_MOST_TERMS = 2_000
_PRIOR = 0.5


def orderliness(
    texts: Sequence[Sequence[str]], others: Sequence[Sequence[str]] = (), *, learn: bool = True
) -> np.ndarray:
    """Return for each text how much more usual its neighbouring words are than any two of them.

    That is Somers' D of the pairs' mutual information in `others` and, with `learn`, in the rest
    of `texts`. It is 0 on average for shuffled words, however many, and NaN for a short text.
    """
    rows = _numbered([*texts, *others], 0 if learn else len(texts))
    taught = rows if learn else rows[len(texts) :]
    pairs = np.zeros((_MOST_TERMS + 1, _MOST_TERMS + 1), np.int32)
    for row in taught:
        np.add.at(pairs, (row[:-1], row[1:]), 1)
    shares = np.bincount(np.concatenate([np.zeros(1, int), *taught]), minlength=len(pairs))
    shares = shares / shares.sum()
    total, found = pairs.sum(), np.full(len(texts), np.nan)
    for place, row in enumerate(rows[: len(texts)]):
        if len(row) < SHORT:
            continue
        # A text is no evidence for its own order.
        np.subtract.at(pairs, (row[:-1], row[1:]), int(learn))
        part = _middle(row)
        expected = total * np.outer(shares[part], shares[part])
        usual = (pairs[np.ix_(part, part)] + _PRIOR) / (expected + _PRIOR)
        np.add.at(pairs, (row[:-1], row[1:]), int(learn))
        every, next_door = np.sort(usual[~np.eye(len(part), dtype=bool)]), usual.diagonal(1)
        ranks = every.searchsorted(next_door, "left") + every.searchsorted(next_door, "right")
        found[place] = ranks.mean() / len(every) - 1
    return found


def _middle(row: np.ndarray) -> np.ndarray:
    return row[max(len(row) - _MOST_WORDS, 0) // 2 :][:_MOST_WORDS]


def _numbered(texts: Sequence[Sequence[str]], first: int) -> list[np.ndarray]:
    """Give a number to each word or ending that the texts from `first` on have in common."""
    users = Counter(word for words in texts[first:] for word in set(words))
    terms = [[w if users[w] >= _COMMON else f"-{w[-2:]}" for w in words] for words in texts]
    commonest = Counter(term for own in terms[first:] for term in own).most_common(_MOST_TERMS)
    numbers = {term: number for number, (term, _) in enumerate(commonest, 1)}
    return [np.array([numbers.get(term, 0) for term in own], int) for own in terms]
