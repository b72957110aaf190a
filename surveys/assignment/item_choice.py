"""Fill a block with the unseen items of least effective size, and now and then a check."""

import random
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate, islice, pairwise
from operator import itemgetter
from typing import NamedTuple

from items.kinds import USUAL
from items.twins import scale_mismatch
from surveys import sql
from surveys.assignment.mix import Queue, Shares
from surveys.assignment.wordings import decoded
from surveys.kinds import ALTERNATING, FIELDED

EVERY_CHECK = 10_000

_LIVE = "SELECT t.item_id, t.revision_id, t.kind FROM surveys_tally t WHERE t.is_live"
_UNSEEN = """
AND NOT EXISTS (SELECT 1 FROM surveys_answer a WHERE a.respondent_id = %s AND a.item_id = t.item_id)
"""
_TRANSLATED = """
AND EXISTS (SELECT 1 FROM items_translation x JOIN items_approval ok ON ok.translation_id = x.id
            WHERE x.revision_id = t.revision_id AND x.language = %s)
"""
_WITH_LIVE_TWINS = """
SELECT c.id, own.text, own.options, own.details, other.text, other.options, other.details
FROM surveys_tally ct JOIN items_item c ON c.id = ct.item_id
JOIN items_revision own ON own.id = ct.revision_id
JOIN surveys_tally t ON t.item_id = c.twin_id AND t.is_live
JOIN items_revision other ON other.id = t.revision_id
WHERE ct.study_id = %s AND ct.kind = 'consistency' AND ct.is_live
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
    held: tuple[int, ...] = ()  # the items of their spare blocks, which count as seen

    def least_covered(self, kind: str, count: int, *, unseen: bool = True) -> list[Choice]:
        """Return up to `count` live items of a kind, least effective size first."""
        order = "t.size, t.turn" if kind in FIELDED else "t.turn"
        return self._find(
            "t.study_id = %s AND t.kind = %s",
            [self.study_id, kind],
            unseen=unseen,
            ending=f"ORDER BY {order} LIMIT {count:d}",
        )

    def least_answered_audited(self, kind: str, count: int) -> list[Choice]:
        """Return up to `count` unseen items of a kind that are audited, fewest answers first."""
        return self._find(
            "t.is_audited AND t.study_id = %s AND t.kind = %s",
            [self.study_id, kind],
            unseen=True,
            ending=f"ORDER BY t.answers, t.turn LIMIT {count:d}",
        )

    def pairable_checks(self, count: int) -> list[Choice]:
        """Return up to `count` unseen consistency checks that can be compared with a live twin."""
        query, values = _WITH_LIVE_TWINS, list[int | str]([self.study_id])
        if self.language:
            query, values = query + _TRANSLATED, [*values, self.language]
        pairs = {check: wordings for check, *wordings in sql.rows(query, *values)}
        checks = self.least_covered("consistency", EVERY_CHECK) if pairs else []
        sound = (
            check
            for check in checks
            if (pair := pairs.get(check.item_id))
            and not scale_mismatch(decoded(*pair[:3]), decoded(*pair[3:]))
        )
        return list(islice(sound, count))

    def twin_of(self, check: Choice, *, unseen: bool) -> list[Choice]:
        """Return the live item that a consistency check rewords, in a list of one or none."""
        twin = "t.item_id = (SELECT twin_id FROM items_item WHERE id = %s)"
        return self._find(twin, [check.item_id], unseen=unseen)

    def is_empty(self) -> bool:
        """Tell whether no short item is left."""
        where = f"t.study_id = %s AND t.kind IN ({sql.marks(ALTERNATING)})"
        return not self._find(where, [self.study_id, *ALTERNATING], unseen=True, ending="LIMIT 1")

    def _find(
        self, where: str, values: list[int | str], *, unseen: bool, ending: str = ""
    ) -> list[Choice]:
        if unseen:
            where, values = where + _UNSEEN, [*values, self.respondent_id]
        if unseen and self.held:
            where += f" AND t.item_id NOT IN ({sql.marks(self.held)})"
            values = [*values, *self.held]
        if self.language:
            where, values = where + _TRANSLATED, [*values, self.language]
        return [Choice(*row) for row in sql.rows(f"{_LIVE} AND {where} {ending}", *values)]


def choose(
    pool: Pool, shares: Shares, *, size: int, check_rate: float, rng: random.Random
) -> list[Choice]:
    """Return a block's items in their order: its checks, and the short kinds by their shares.

    Long items are never dealt, since people choose them.
    """
    usual = pool.least_covered(USUAL, size)
    # Checks look like the usual kind, and come only while it lasts. Each sort gets half the rate.
    chance = check_rate * size / 2
    pair = _pair(pool) if len(usual) >= 3 and rng.random() < chance else []
    is_attention_due = min(len(usual), size - len(pair)) > 1 and rng.random() < chance
    checks = pool.least_covered("attention", 1, unseen=False) if is_attention_due else []
    short = {queue: share for queue, share in shares.items() if queue.kind in ALTERNATING}
    picked = _fill(pool, short, size - len(pair) - len(checks), usual, pair, rng)
    by_kind = {kind: [each for each in picked if each.kind == kind] for kind in ALTERNATING}
    by_kind[USUAL] += checks
    for choices in by_kind.values():
        rng.shuffle(choices)
    if checks and by_kind[USUAL][0] in checks:  # It would make a cold start to a survey.
        by_kind[USUAL].reverse()
    # A twin comes first and its rewording last, as far apart as one block allows.
    by_kind[USUAL][:0] = pair[:-1]
    return [*_interleave(by_kind.values()), *pair[-1:]]


def _fill(
    pool: Pool,
    shares: Shares,
    places: int,
    usual: list[Choice],
    pair: list[Choice],
    rng: random.Random,
) -> list[Choice]:
    """Fill places from the queues by their shares, with items that are not in `pair`.

    `usual` is the head of the usual kind's queue, which has been read already.
    """
    picked: list[Choice] = []
    unspent = dict(shares)

    def take(queue: Queue, count: int) -> None:
        had = [each for each in (*pair, *picked) if each.kind == queue.kind]
        read = pool.least_answered_audited if queue.is_audit else pool.least_covered
        head = usual if queue == Queue(USUAL) else read(queue.kind, count + len(had))
        new = [each for each in head if each not in had][:count]
        picked.extend(new)
        if len(new) < count:
            del unspent[queue]

    for queue, count in _apportion(shares, places, rng).items():
        take(queue, count)
    # Where a queue has run out for this person, its places go to the one that lacks most.
    while unspent and len(picked) < places:
        take(max(unspent, key=unspent.__getitem__), places - len(picked))
    return picked


def _apportion(shares: Shares, places: int, rng: random.Random) -> dict[Queue, int]:
    """Give each queue its exact share of the places, rounded up or down by systematic sampling."""
    start, total = rng.random(), sum(shares.values())
    ends = [min(int(start + places * part / total), places) for part in accumulate(shares.values())]
    counts = zip(shares, pairwise([0, *ends[:-1], places]), strict=False)
    return {queue: end - begin for queue, (begin, end) in counts if end > begin}


def _pair(pool: Pool) -> list[Choice]:
    """Return an unseen consistency check, after its twin unless they have had that already."""
    for check in pool.pairable_checks(3):
        if (twin := pool.twin_of(check, unseen=True)) or pool.twin_of(check, unseen=False):
            return [*twin, check]
    return []


def _interleave(by_kind: Iterable[list[Choice]]) -> list[Choice]:
    """Spread each kind evenly through the block, so that kinds of equal number alternate."""
    placed = [(n / len(own), choice) for own in by_kind for n, choice in enumerate(own)]
    return [choice for _, choice in sorted(placed, key=itemgetter(0))]
