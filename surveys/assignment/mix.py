"""Share the places of a block among the kinds of item, by the answers that each still lacks."""

import json
import random
from itertools import chain
from typing import NamedTuple

from studies.models import Study
from surveys import sql
from surveys.assignment import dif_audit, wanted
from surveys.kinds import ASKING
from surveys.models import Survey

# The mix is worked out again every so many blocks that each block pays for this many tallies.
TALLIES_PER_BLOCK = 50
# A queue always lacks this part of what it wants. That decides the mix once all have enough.
ALWAYS_LACKING = 0.001

_STORED = """
SELECT m.shares, m.items, m.bank, s.wanted_size, s.kind_sizes FROM surveys_survey s
LEFT JOIN surveys_mix m ON m.study_id = s.study_id WHERE s.study_id = %s
"""
_TOTALS = """
SELECT g.kind, g.goal, COUNT(*), SUM(t.revision_id), SUM(t.answers), SUM(t.size),
    SUM(CASE WHEN t.size < g.goal THEN g.goal - t.size ELSE 0 END),
    SUM(CASE WHEN t.is_audited THEN 1 ELSE 0 END),
    SUM(CASE WHEN t.is_audited AND t.answers < %s THEN %s - t.answers ELSE 0 END)
FROM ({goals}) g JOIN surveys_tally t ON t.study_id = %s AND t.kind = g.kind AND t.is_live
GROUP BY g.kind, g.goal ORDER BY g.kind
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


class _Totals(NamedTuple):
    """Hold sums over the tallies of one kind. `goal` is the size that each of them wants."""

    kind: str
    goal: int
    items: int
    revisions: int
    answers: int
    size: float
    lacking: float
    audited: int
    audit_lacking: int


Shares = dict[Queue, float]


def current(study_id: int, rng: random.Random) -> Shares:
    """Return the stored mix, and now and then renew it. Call this with the survey locked.

    Renewing it reads every tally, so the larger the bank, the more rarely that happens.
    """
    ((stored, items, bank, size, kind_sizes),) = sql.rows(_STORED, study_id)
    if stored and rng.random() * items >= TALLIES_PER_BLOCK:
        return {Queue(kind, is_audit): share for kind, is_audit, share in json.loads(stored)}
    survey = Survey(pk=study_id, wanted_size=size, kind_sizes=json.loads(kind_sizes))
    totals = _totals(survey)
    items, bank_now = sum(each.items for each in totals), sum(each.revisions for each in totals)
    if bank_now != bank:
        dif_audit.mark_tallies(Study.objects.get(pk=study_id))
        totals = _totals(survey)
    shares = _shares(totals)
    listed = json.dumps([(*queue, share) for queue, share in shares.items()])
    # A small bank's mix is renewed for every block, so its stored shares are never read.
    if bank_now != bank or (items > TALLIES_PER_BLOCK and listed != stored):
        sql.run(_STORE, study_id, listed, items, bank_now)
    return shares


def afresh(study_id: int) -> Shares:
    """Work out the mix as it stands, and store nothing."""
    return _shares(_totals(Survey.objects.get(study=study_id)))


def _totals(survey: Survey) -> list[_Totals]:
    goals = [(kind, size * ASKING[kind].parts) for kind, size in wanted.sizes(survey).items()]
    statement = _TOTALS.format(
        goals=" UNION ALL ".join(["SELECT %s AS kind, %s AS goal"] * len(goals))
    )
    found = sql.rows(statement, dif_audit.ANSWERS, dif_audit.ANSWERS, *chain(*goals), survey.pk)
    return list(map(_Totals._make, found))


def _shares(totals: list[_Totals]) -> Shares:
    """Return each queue's share of the answers that are lacking, to two digits."""
    lacking: Shares = {}
    for each in totals:
        design_effect = max(each.answers / max(each.size, 1), 1)
        lack = each.lacking + ALWAYS_LACKING * each.goal * each.items
        lacking[Queue(each.kind)] = design_effect * lack
        if each.audited:
            lack = each.audit_lacking + ALWAYS_LACKING * dif_audit.ANSWERS * each.audited
            lacking[Queue(each.kind, is_audit=True)] = lack
    total = sum(lacking.values())
    return {queue: float(f"{lack / total:.2g}") for queue, lack in lacking.items()}
