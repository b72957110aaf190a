"""Say which groups a report leaves out, and why."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from scoring.report.by_group import SCORE, Key
from scoring.stats.scorecard import Scorecard
from weighting.dataset import ALL


def sentences(card: Scorecard, least_items: int, groups: Sequence[Key]) -> Iterator[str]:
    """Yield a sentence for each cause. `groups` are the study's own, where there is a study.

    Only those and the dataset's groups are named, and never a level that a respondent supplied.
    """
    if not card.scores.get(SCORE.name):
        return
    items = {(group.variable, group.level): group.items for group in card.subgroups}
    held = dict.fromkeys(
        (cell["variable"], cell["level"])
        for item in card.items
        for cell in (*item.modelled, *item.subgroups)
        if cell["variable"] != ALL
    )
    lacking = [key for key in {*groups, *held} if items.get(key, 0) < least_items]
    in_order = sorted(lacking, key=[*groups, *held].index)
    if too_few := _named(key for key in in_order if key in items):
        yield (
            f"Left out, because the group has figures on fewer than {least_items} opinion "
            f"questions: {too_few}."
        )
    if absent := _named(key for key in in_order if key not in items):
        yield (
            "Left out, because the dataset has no figures by which to score the group, as happens "
            f"where too few of its people answered: {absent}."
        )


def _named(groups: Iterable[Key]) -> str:
    levels = defaultdict(list)
    for variable, level in groups:
        levels[variable].append(level)
    return "; ".join(
        variable if own == [variable] else f"{variable} ({', '.join(own)})"
        for variable, own in levels.items()
    )
