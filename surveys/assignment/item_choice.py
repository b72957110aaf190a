"""Fill a block with the unseen items of least effective size, and now and then a check."""

import random
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import NamedTuple

from surveys import sql
from surveys.kinds import ALTERNATING, FIELDED, LONG

_LIVE = "SELECT t.item_id, t.revision_id, t.kind FROM surveys_tally t WHERE t.is_live"
_UNSEEN = """
AND NOT EXISTS (SELECT 1 FROM surveys_answer a WHERE a.respondent_id = %s AND a.item_id = t.item_id)
"""
_TRANSLATED = """
AND EXISTS (SELECT 1 FROM items_translation x JOIN items_approval ok ON ok.translation_id = x.id
            WHERE x.revision_id = t.revision_id AND x.language = %s)
"""


class Choice(NamedTuple):
    item_id: int
    revision_id: int
    kind: str


@dataclass(frozen=True)
class Pool:
    """Find the items that one respondent can be given. `language` is None for the study's own."""

    study_id: int
    respondent_id: int
    language: str | None

    def least_covered(self, kind: str, count: int, *, unseen: bool = True) -> list[Choice]:
        """Return up to `count` live items of a kind, least effective size first."""
        order = "t.size, t.turn" if kind in FIELDED else "t.turn"
        return self._find(
            "t.study_id = %s AND t.kind = %s",
            [self.study_id, kind],
            unseen=unseen,
            ending=f"ORDER BY {order} LIMIT {count:d}",
        )

    def twin_of(self, check: Choice, *, unseen: bool) -> list[Choice]:
        """Return the live item that a consistency check rewords, in a list of one or none."""
        twin = "t.item_id = (SELECT twin_id FROM items_item WHERE id = %s)"
        return self._find(twin, [check.item_id], unseen=unseen)

    def is_empty(self) -> bool:
        return not any(self.least_covered(kind, 1) for kind in FIELDED)

    def _find(
        self, where: str, values: list[int | str], *, unseen: bool, ending: str = ""
    ) -> list[Choice]:
        if unseen:
            where, values = where + _UNSEEN, [*values, self.respondent_id]
        if self.language:
            where, values = where + _TRANSLATED, [*values, self.language]
        return [Choice(*row) for row in sql.rows(f"{_LIVE} AND {where} {ending}", *values)]


def choose(pool: Pool, *, size: int, check_rate: float, rng: random.Random) -> list[Choice]:
    """Return a block's items in their order: short ones, then a long one if the study has any."""
    long = [choice for kind in LONG for choice in pool.least_covered(kind, 1)]
    last = [rng.choice(long)] if long else []
    return [*_short(pool, size - len(last), check_rate, rng), *last]


def _short(pool: Pool, size: int, check_rate: float, rng: random.Random) -> list[Choice]:
    """Choose a block's short items and checks. Kinds alternate for as long as each kind lasts."""
    values, *others = (pool.least_covered(kind, size) for kind in ALTERNATING)
    slots = sum(each.kind == ALTERNATING[0] for each in _alternate([values, *others], size))
    values = values[:slots]
    rng.shuffle(values)
    # Checks take the place of value items, which they look like. Each kind gets half the rate.
    chance = check_rate * size / 2
    pair = _pair(pool) if slots >= 3 and rng.random() < chance else []
    values = [each for each in values if each not in pair][: slots - len(pair)]
    if len(values) > 1 and rng.random() < chance:
        for check in pool.least_covered("attention", 1, unseen=False):
            values[rng.randrange(len(values))] = check
    # A twin comes first and its rewording last, as far apart as one block allows.
    return _alternate([[*pair[:-1], *values, *pair[-1:]], *others], size)


def _pair(pool: Pool) -> list[Choice]:
    """Return an unseen consistency check, after its twin unless they have had that already."""
    for check in pool.least_covered("consistency", 3):
        if pool.twin_of(check, unseen=False):
            return [*pool.twin_of(check, unseen=True), check]
    return []


def _alternate(by_kind: list[list[Choice]], size: int) -> list[Choice]:
    return [choice for choice in chain(*zip_longest(*by_kind)) if choice][:size]
