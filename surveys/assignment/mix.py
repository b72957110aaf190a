"""Share the places of a block among the kinds of item, by the answers that each still lacks."""

import json
import random
from collections import defaultdict
from typing import NamedTuple

from studies.models import Study
from surveys import sql
from surveys.assignment import dif_audit, wanted
from surveys.kinds import ASKING, FIELDED
from surveys.models import Survey

# The mix is worked out again every so many blocks that each block pays for this many tallies.
TALLIES_PER_BLOCK = 50
# A queue always lacks this part of what it wants. That decides the mix once all have enough.
ALWAYS_LACKING = 0.001

_STORED = """
SELECT m.shares, m.items, m.bank, s.wanted_size, s.kind_sizes FROM surveys_survey s
LEFT JOIN surveys_mix m ON m.study_id = s.study_id WHERE s.study_id = %s
"""
_TALLIES = """
SELECT kind, revision_id, is_audited, answers, size FROM surveys_tally
WHERE study_id = %s AND is_live
"""
_STORE = """
INSERT INTO surveys_mix (study_id, shares, items, bank) VALUES (%s, %s, %s, %s)
ON CONFLICT (study_id) DO UPDATE
SET shares = excluded.shares, items = excluded.items, bank = excluded.bank
"""


class Queue(NamedTuple):
    """Name the items of a kind, or only those of them that are audited for DIF."""

    kind: str
    is_audit: bool = False


class _Tally(NamedTuple):
    kind: str
    revision: int
    is_audited: bool
    answers: int
    size: float


Shares = dict[Queue, float]


def current(study_id: int, rng: random.Random) -> Shares:
    """Return the stored mix, and now and then renew it. Call this with the survey locked.

    Renewing it reads every tally, so the larger the bank, the more rarely that happens.
    """
    ((stored, items, bank, size, kind_sizes),) = sql.rows(_STORED, study_id)
    if stored and rng.random() * items >= TALLIES_PER_BLOCK:
        return {Queue(kind, is_audit): share for kind, is_audit, share in json.loads(stored)}
    tallies = _tallies(study_id)
    bank_now = sum(each.revision for each in tallies)
    if bank_now != bank:
        dif_audit.mark_tallies(Study.objects.get(pk=study_id))
        tallies = _tallies(study_id)
    shares = _shares(Survey(wanted_size=size, kind_sizes=json.loads(kind_sizes)), tallies)
    listed = json.dumps([(*queue, share) for queue, share in shares.items()])
    # A small bank's mix is renewed for every block, so its stored shares are never read.
    if bank_now != bank or (len(tallies) > TALLIES_PER_BLOCK and listed != stored):
        sql.run(_STORE, study_id, listed, len(tallies), bank_now)
    return shares


def afresh(study_id: int) -> Shares:
    """Work out the mix as it stands, and store nothing."""
    return _shares(Survey.objects.get(study=study_id), _tallies(study_id))


def _tallies(study_id: int) -> list[_Tally]:
    return [_Tally(*row) for row in sql.rows(_TALLIES, study_id) if row[0] in FIELDED]


def _shares(survey: Survey, tallies: list[_Tally]) -> Shares:
    """Return each queue's share of the answers that are lacking, to two digits."""
    by_kind = defaultdict(list)
    for tally in tallies:
        by_kind[tally.kind].append(tally)
    lacking: Shares = {}
    for kind, size in wanted.sizes(survey).items():
        if own := by_kind[kind]:
            sizes = [each.size for each in own]
            design_effect = max(sum(each.answers for each in own) / max(sum(sizes), 1), 1)
            lacking[Queue(kind)] = design_effect * _lack(sizes, size * ASKING[kind].parts)
        if audited := [each.answers for each in own if each.is_audited]:
            lacking[Queue(kind, is_audit=True)] = _lack(audited, dif_audit.ANSWERS)
    total = sum(lacking.values())
    return {queue: float(f"{lack / total:.2g}") for queue, lack in lacking.items()}


def _lack(reached: list[float] | list[int], goal: int) -> float:
    return sum(goal - each for each in reached if each < goal) + ALWAYS_LACKING * goal * len(
        reached
    )
