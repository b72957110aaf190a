"""Draw the verdicts that staff may mark."""

import random
from collections.abc import Sequence

from scoring.engine.protocol import EXTRACTION, JUDGE, Call
from scoring.judging.models import Verdict
from scoring.kinds.story.calls import listed_in, stories_of
from scoring.kinds.story.scores import mark_of
from scoring.runs.models import Run
from weighting.dataset import DatasetItem

SIZE = 50


def draw(run: Run, items: Sequence[DatasetItem], calls: Sequence[Call]) -> None:
    """Draw the judge's verdicts that staff will check.

    It draws once for a run, so that scoring it again keeps the marks.
    """
    if run.verdicts.exists():
        return
    stories = {story.item.item_id: story for story in stories_of(items)}
    listings = {(c.item_id, c.condition): c for c in calls if c.task == EXTRACTION}
    given = [(call, mark_of(call)) for call in calls if call.task == JUDGE]
    read = [(call, mark) for call, mark in given if mark is not None]
    drawn = random.Random(run.number).sample(read, min(SIZE, len(read)))
    Verdict.objects.bulk_create(
        Verdict(
            run=run,
            position=position,
            entries=listed_in(listings[call.item_id, call.condition]),
            statement=statement,
            attitude=attitude,
            grade=round(2 * mark),
        )
        for position, (call, mark) in enumerate(drawn, 1)
        for statement, attitude in [stories[call.item_id].judged[call.number - 1]]
    )
