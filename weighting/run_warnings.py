"""Warn a reader of what they should know before they trust a run."""

from collections.abc import Iterator

import numpy as np

from items.kinds import USUAL
from items.scales import option_scale
from tabular.messages import flag, listed, message, quoted
from tabular.plurals import counted
from weighting.calibration.margins import BLANK
from weighting.cluster_warnings import few_clusters
from weighting.estimation.shares import effective_size
from weighting.result import Weighing

LARGE_DESIGN_EFFECT = 2
LARGE_WEIGHT = 5
FEW_PEOPLE = 30
LARGE_LOSS = 0.1
LARGE_MOVE = 0.05
STRAY_FROM = 7


def cautions(weighing: Weighing) -> list[str]:
    checks = (
        _sample,
        few_clusters,
        _exclusions,
        _weights,
        _levels,
        _items,
        _assumed_scales,
        _stray_codes,
        _model,
    )
    return [caution for check in checks for caution in check(weighing)]


def _sample(weighing: Weighing) -> Iterator[str]:
    people, n = weighing.respondents, len(weighing.weights)
    if 0 < (simulated := int(people.simulated.sum())) < n:
        yield f"The sample mixes simulated respondents ({simulated:,} of {n:,}) with real ones."
    if (lost := people.lost / (n + people.lost)) > LARGE_LOSS:
        yield (
            f"{lost:.0%} of the respondents were excluded. "
            "Check that this did not fall harder on one group."
        )
    unused = [name for name in people.table.frame if name.casefold().endswith("weight")]
    if unused and people.base_column is None and weighing.options.method != "kornat":
        yield (
            f"Everyone started from the same base weight. To start from the column "
            f"{quoted(unused[0])}, name it with --base-weight."
        )


def _exclusions(weighing: Weighing) -> Iterator[str]:
    excluded = weighing.respondents.lost
    usual = excluded / (len(weighing.weights) + excluded)
    for loss in weighing.sensitivity.losses:
        rate = loss.excluded / loss.people
        if loss.people >= FEW_PEOPLE and rate > max(2 * usual, LARGE_LOSS):
            yield (
                f"Exclusions fell harder on {loss.variable} {quoted(loss.level)}: {rate:.0%} of "
                f"them, against {usual:.0%} of everyone."
            )
    moved = weighing.moved_by_exclusions()
    if moved is not None and (count := int((moved > LARGE_MOVE).sum())):
        yield (
            f"The exclusions moved the shares of {counted(count, 'item')} by more than "
            f"{100 * LARGE_MOVE:.0f} points."
        )


def _weights(weighing: Weighing) -> Iterator[str]:
    weights = weighing.weights
    size = effective_size(weights)
    if len(weights) / size > LARGE_DESIGN_EFFECT:
        yield (
            f"The weights are so uneven that {len(weights):,} respondents tell about as much as "
            f"{size:,.0f} drawn at random. Recruit from the groups with the largest weights."
        )
    if heavy := int((weights > LARGE_WEIGHT).sum()):
        yield message(
            f"Weights run up to {weights.max():.1f} times the average, with "
            f"{counted(heavy, 'respondent')} above {LARGE_WEIGHT}. One such person can move an "
            "item that few people answered. ",
            _remedy(weighing),
        )


def _remedy(weighing: Weighing) -> str:
    """Trimming cannot take a level's weights below the average that its target needs."""
    needed = [(m.totals(weighing.weights) / m.counts).max() for m in weighing.margins]
    if weighing.options.method == "kornat" or max(needed, default=1) > LARGE_WEIGHT:
        return "Merged levels limit that."
    if weighing.options.trim:
        return "A lower cap limits that."
    return message("Trimming the weights limits that", flag(f"--trim {LARGE_WEIGHT}"), ".")


def _levels(weighing: Weighing) -> Iterator[str]:
    # In a run by wave, each wave has a blank level of its own.
    blanks = [np.char.endswith(margin.levels, BLANK)[margin.codes] for margin in weighing.margins]
    if blanks and (unknown := int(np.all(blanks, axis=0).sum())):
        yield f"Every margin is blank or declined for {counted(unknown, 'respondent')}."
    for margin, is_blank in zip(weighing.margins, blanks, strict=True):
        counts = margin.totals()
        thin = np.flatnonzero((counts < FEW_PEOPLE) & ~margin.kept)
        if len(thin):
            yield (
                f"The weights of {margin.variable} {listed(margin.levels[i] for i in thin)} rest "
                f"on fewer than {FEW_PEOPLE} respondents a level. Recruit more, or merge levels."
            )
        if (blank := is_blank.mean()) > LARGE_LOSS:
            yield (
                f"{margin.variable} is blank or declined for {blank:.0%} of the respondents. "
                "They keep their share, so the targets hold only among the rest."
            )


def _items(weighing: Weighing) -> Iterator[str]:
    if not (weighing.responses and weighing.estimates):
        return
    items = weighing.responses.items
    sizes = weighing.estimates.effective_n[weighing.responses.answers.starts]
    if empty := [items[place].item_id for place in np.flatnonzero(np.isnan(sizes))]:
        yield f"There are no answers, and so no shares, for {listed(empty)}."
    if thin := [items[place].item_id for place in np.flatnonzero(sizes < FEW_PEOPLE)]:
        yield (
            f"The effective size is under {FEW_PEOPLE} for {counted(len(thin), 'item')}, too few "
            f"to trust a share: {listed(thin)}."
        )


def _assumed_scales(weighing: Weighing) -> Iterator[str]:
    if weighing.responses is None:
        return
    values = [item for item in weighing.responses.items if item.kind == USUAL]
    assumed = [(i.item_id, scale) for i in values if (scale := option_scale(i)).is_assumed]
    if unordered := [item_id for item_id, scale in assumed if not scale.is_ordered]:
        yield (
            f"The options of {listed(unordered)} were not recognised as a scale, so they are taken "
            "to have no order, and get no mean. To settle it, give those items `ordered`: yes or "
            "no."
        )
    if ordered := [item_id for item_id, scale in assumed if scale.is_ordered]:
        yield (
            f"The options of {listed(ordered)} were not recognised, and are taken for a scale. "
            "To settle it, give those items `ordered`: yes or no."
        )


def _stray_codes(weighing: Weighing) -> Iterator[str]:
    """Where options are only numbers, an 8 or 9 far past the rest most often means "don't know"."""
    if weighing.estimates is None:
        return
    strays = {}
    for item, own in weighing.item_columns():
        if item.options[-1:] == (str(len(item.options)),) and len(item.options) >= STRAY_FROM:
            chosen = np.flatnonzero(weighing.estimates.count[own]) + 1
            past = chosen[1:][(np.diff(chosen) > 2) & (chosen[1:] >= STRAY_FROM)]
            if len(past) and weighing.estimates.n[own.start] >= FEW_PEOPLE:
                strays[item.item_id] = past[0]
    if strays:
        code = next(iter(strays.values()))
        yield (
            f"A number far past the others, such as {code}, was counted as an option of "
            f"{listed(strays)}. If it is a code for no answer, leave it out (--missing {code})."
        )


def _model(weighing: Weighing) -> Iterator[str]:
    if not (verdicts := weighing.verdicts):
        return
    if not verdicts[0].is_checked:
        yield "There are too few answers to check the model, so do not rely on its shares."
    elif small := [(each.people, each.name) for each in verdicts[1:] if each.people < FEW_PEOPLE]:
        yield (
            f"There are under {FEW_PEOPLE} respondents in {counted(len(small), 'group')}, too few "
            f"to trust a modelled share. The smallest is {quoted(min(small)[1])}. Recruit more, or "
            "join levels in a named group."
        )
    if harmed := [each.name for each in verdicts if each.harmed]:
        yield (
            f"On held-out answers, the model did worse than the measured shares for "
            f"{listed(harmed)}. Use the measured ones there."
        )
