"""Bring the weights on the tallies up to date with the sample as it stands now.

A block's provisional weight knows only who had come before, and treats the strata as unrelated.
Left alone, such weights call some items covered that the final weights leave short.
"""

import time
from collections import defaultdict
from statistics import fmean

from studies import jobs
from studies.jobs import chores
from surveys import sql
from surveys.assignment import tallies
from surveys.batched_writes import PAUSE_SECONDS
from surveys.models import Block, Link, Respondent, Stratum, Survey

# Due again once the number of blocks has moved by this share.
GROWTH = 0.03
BLOCKS_AT_ONCE = 200
TURN_SECONDS = 20

Place = Respondent.Place
Targets = dict[str, dict[str, float]]

_COUNTED = """
SELECT b.id, a.revision_id, b.weight FROM surveys_block b
JOIN surveys_answer a ON a.block_id = b.id LEFT JOIN surveys_lease l ON l.block_id = b.id
WHERE b.id IN ({blocks}) AND (a.status = 'answered' OR l.id IS NOT NULL)
"""

# By study, its number of blocks and its design when this process last reweighed it.
_last: dict[int, tuple[int, object]] = chores.memory(__name__)


def reweigh_where_due(pause: float = PAUSE_SECONDS) -> None:
    """Reweigh each study whose design changed, or whose number of blocks moved by `GROWTH`."""
    for study_id in Survey.objects.values_list("pk", flat=True):
        blocks = Block.objects.filter(wave__study=study_id).count()
        excluded = Link.objects.filter(wave__study=study_id).exclude(exclusion="")
        design = (_targets(study_id), set(excluded.values_list("pk", flat=True)))
        blocks_then, design_then = _last.get(study_id, (0, None))
        is_due = design != design_then or abs(blocks - blocks_then) > GROWTH * blocks_then
        if is_due and reweigh(study_id, pause):
            _last[study_id] = (blocks, design)


def reweigh(study_id: int, pause: float = PAUSE_SECONDS) -> bool:
    """Store freshly raked weights on a study's blocks and tallies.

    It writes a few blocks at a time, so that nobody waits long and stopping midway does no harm. It
    returns False if it stopped because a job waits for the worker.
    """
    is_over = jobs.turn(TURN_SECONDS)
    fitted = raked(study_id)
    blocks = Block.objects.filter(wave__study=study_id, wave__is_pilot=False)
    stale = [
        (pk, fitted[person])
        for pk, person, weight in blocks.values_list("pk", "respondent", "weight").iterator()
        if fitted.get(person, weight) != weight
    ]
    for start in range(0, len(stale), BLOCKS_AT_ONCE):
        if start and is_over():
            return False
        time.sleep(pause if start else 0)
        _store(study_id, dict(stale[start : start + BLOCKS_AT_ONCE]))
    return True


def raked(study_id: int) -> dict[int, float]:
    """Return each respondent's raked weight, by their key.

    It is 0 for those whom an export leaves out by their link or a quota.
    """
    from surveys.assignment.raking import rake  # the web process does without NumPy

    people = Respondent.objects.filter(study=study_id).order_by("pk")
    counted = people.filter(link__exclusion="", place__in=[Place.RESERVED, Place.HELD])
    left_out = people.exclude(link__exclusion="") | people.filter(place=Place.OVER_QUOTA)
    found = dict.fromkeys(left_out.values_list("pk", flat=True), 0.0)
    of_weights = ("probability", "link__mean_base_weight", "link", "base_weight")
    if rows := list(counted.values_list("pk", "demographics", *of_weights, named=True)):
        # Each import's weights have a unit of their own.
        imported = defaultdict(list)
        for row in rows:
            if row.base_weight:
                imported[row.link].append(row.base_weight)
        means = {link: fmean(weights) for link, weights in imported.items()}
        base = [
            row.base_weight / means[row.link]
            if row.base_weight
            else tallies.base(row.probability, row.link__mean_base_weight)
            for row in rows
        ]
        fitted = rake([row[1] or {} for row in rows], base, _targets(study_id))
        found |= {row[0]: tallies.as_stored(w) for row, w in zip(rows, fitted, strict=True)}
    return found


def _targets(study_id: int) -> Targets:
    strata = Stratum.objects.filter(study=study_id).order_by("pk").prefetch_related("levels")
    return {stratum.name: shares for stratum in strata if (shares := stratum.shares)}


@sql.writing()
def _store(study_id: int, by_block: dict[int, float]) -> None:
    sql.lock_survey(study_id)
    counted = sql.rows(_COUNTED.format(blocks=sql.marks(by_block)), *by_block)
    tallies.reweigh((revision, old, by_block[block]) for block, revision, old in counted)
    sql.run_each(
        "UPDATE surveys_block SET weight = %s WHERE id = %s",
        ((weight, block) for block, weight in by_block.items()),
    )
