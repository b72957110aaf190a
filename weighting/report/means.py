"""Write the means of items and topics as the report shows them."""

from collections.abc import Iterator
from functools import lru_cache
from math import isnan
from typing import NamedTuple

from items.scales import AGREE, DISAGREE
from weighting.estimation.means import Figure, Means
from weighting.estimation.scores import Measure, Scale
from weighting.result import Weighing

SHARE_NAMES = {Measure.CORRECT: "Correct answers", Measure.POLE: "Counted actions"}


class Stated(NamedTuple):
    """Hold a figure in words. `interval` is empty where there is none."""

    name: str
    value: str
    interval: str


class TopicRow(NamedTuple):
    """Hold a topic's figures. `marks` place its interval and mean between the scale's ends."""

    name: str
    item_count: int
    scale: str
    mean: Stated
    sides: list[Stated]
    marks: list[float]


def amount(value: float, scale: Scale) -> str:
    """Write a mean, which is a share unless its options are a scale."""
    return f"{value:z.2f}".replace("-", "−") if scale.measure is Measure.SCALE else f"{value:.1%}"


def span(scale: Scale) -> str:
    return "{:g} to {:g}".format(*scale.ends).replace("-", "−")


def named_ends(scale: Scale) -> str:
    """Say which way a scale runs, since many surveys give "Strongly agree" the lowest number."""
    ends = []
    for end, label in zip(scale.ends, (scale.lowest, scale.highest), strict=True):
        number = f"{end:g}".replace("-", "−")
        is_bare = label.lstrip("+").replace("-", "−") == number
        ends.append(number if is_bare else f"{number} = “{label}”")
    return "on a scale from {} to {}".format(*ends)


def item_figures(run: Weighing) -> list[list[Stated]]:
    """Return each item's mean and sides, or nothing for one that is not on a scale."""
    assert run.means
    scales = run.means.scores.scales
    return [
        _stated(scale, *figures) if scale and scale.measure is Measure.SCALE else []
        for scale, figures in zip(scales, _rows(run.means.of_items), strict=True)
    ]


def topic_rows(run: Weighing) -> Iterator[TopicRow]:
    if not (run.means and run.means.of_topics):
        return
    for topic, figures in zip(run.means.topics, _rows(run.means.of_topics), strict=True):
        scale, (mean, low, high) = topic.scale, figures[0]
        lowest, highest = scale.ends
        marks = [] if isnan(low) else [(x - lowest) / (highest - lowest) for x in (low, mean, high)]
        if scale.measure is Measure.SCALE:
            about = scale.name if scale.agreement else f"{span(scale)}: {scale.name}"
        else:
            about = ", ".join(filter(None, [SHARE_NAMES[scale.measure].lower(), scale.name]))
        stated, *sides = _stated(scale, *figures)
        yield TopicRow(topic.name, len(topic.items), about, stated, sides, marks)


Triple = tuple[float, float, float]


def _rows(found: Means) -> Iterator[tuple[Triple, Triple, Triple]]:
    def triples(figure: Figure) -> Iterator[Triple]:
        return zip(figure.value.tolist(), figure.low.tolist(), figure.high.tolist(), strict=True)

    return zip(triples(found.mean), triples(found.disagree), triples(found.agree), strict=True)


def _stated(scale: Scale, mean: Triple, *sides: Triple) -> list[Stated]:
    value, low, high = (amount(each, scale) for each in mean)
    interval = "" if isnan(mean[1]) else f"{low} to {high}"
    stated = [] if isnan(mean[0]) else [Stated(f"Mean, from {span(scale)}", value, interval)]
    for side, (share, start, end) in zip((DISAGREE, AGREE), sides, strict=True):
        if not isnan(share):
            interval = "" if isnan(start) else f"{100 * start:.1f}–{end:.1%}"
            stated.append(Stated(_side_name(scale, side), f"{share:.1%}", interval))
    return stated


@lru_cache(maxsize=1024)
def _side_name(scale: Scale, side: int) -> str:
    """Name a side by its options, since not every scale is one of agreement."""
    labels = [label for label, own in zip(scale.labels, scale.sides, strict=True) if own == side]
    return " or ".join(labels) if len(labels) < 3 else f"{labels[0]} to {labels[-1]}"
