"""Draw the report's charts, with their geometry in percent of each chart's size.

The markup of an option is built here, since in a template it took most of a run's time.
"""

import html
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from items.scales import AGREE, OptionScale
from weighting.report.diverging_bars import spans
from weighting.report.means import Stated
from weighting.report.results import Option

# Weights are ratios, so the bins widen by about the same factor on both sides of 1.
WEIGHT_STARTS = (0, 0.2, 0.33, 0.5, 0.67, 0.9, 1.1, 1.5, 2, 3, 5)
OFF_SCALE = "off-scale"

escape = lru_cache(maxsize=1024)(html.escape)  # Most items share their labels.


class Bin(NamedTuple):
    label: str
    people: int
    share_of_weight: float


@cache
def tones(sides: tuple[int | None, ...]) -> list[str]:
    """Return a CSS class for each option of a scale: its side, and its distance from the middle."""

    def from_the_end(side: int | None) -> list[str]:
        count, colour = sides.count(side), "high" if side == AGREE else "low"
        return [f"{colour} d{4 - round(3 * place / max(count - 1, 1))}" for place in range(count)]

    middle = ["middle"] * sides.count(0)
    return [*from_the_end(sides[0]), *middle, *reversed(from_the_end(sides[-1]))]


def diverging(
    shares: Sequence[float], sides: tuple[int | None, ...], y: int, height: int
) -> Markup:
    """Draw a scale's shares as SVG rectangles around the centre line."""
    rectangles = [
        f'<rect class="{tone}" x="{start:.2%}" y="{y}" width="{length:.2%}" height="{height}"/>'
        for (start, length), tone in zip(spans(shares, sides), tones(sides), strict=True)
        if length
    ]
    return Markup("".join(rectangles))


def weight_bins(weights: np.ndarray, cap: float | None) -> list[Bin]:
    """Count the people and their share of the weight in each bin, but for empty ends.

    The last bin ends at the `cap`, and holds those who are at it.
    """
    starts = [start for start in WEIGHT_STARTS if not cap or start < cap]
    edges = [*starts, np.inf]
    people = np.histogram(weights, edges)[0]
    mass = np.histogram(weights, edges, weights=weights)[0] / weights.sum()
    labels = [f"{low:g} to {high:g}" for low, high in pairwise(edges)]
    labels[0] = f"under {starts[1]:g}"
    labels[-1] = f"{starts[-1]:g} to {cap:g}" if cap else f"{starts[-1]:g} or more"
    used = np.flatnonzero(people)
    return [Bin(labels[i], int(people[i]), float(mass[i])) for i in range(used[0], used[-1] + 1)]


def scale_chart(options: Sequence[Option], scale: OptionScale) -> Markup:
    """Draw a scale's weighted and unweighted bars, with their legend.

    An option that is off the scale has no side, so it stands only in the legend.
    """
    points, sides, colours = _arranged(scale)
    drawn = [options[place] for place in points]
    shares, unweighted = [o.share for o in drawn], [o.unweighted_share for o in drawn]
    legend = [
        f'<li><i class="{tone}"></i>{escape(option.label)} <b>{option.share:.1%}</b>'
        for tone, option in zip(colours, options, strict=True)
    ]
    return Markup(
        f'<svg class="diverging" aria-hidden="true">{diverging(shares, sides, 4, 24)}'
        f'{diverging(unweighted, sides, 32, 8)}<line x1="50%" x2="50%" y2="44"/></svg>'
        f'<ul class="legend">{"".join(legend)}</ul>'
    )


@lru_cache(maxsize=1024)  # Most items share their scale.
def _arranged(scale: OptionScale) -> tuple[tuple[int, ...], tuple[int | None, ...], list[str]]:
    """Return the places and the sides of a scale's points, and every option's CSS class."""
    sides = tuple(scale.sides[place] for place in scale.points)
    on_scale = iter(tones(sides))
    return scale.points, sides, [OFF_SCALE if is_off else next(on_scale) for is_off in scale.is_off]


def stated_figures(figures: Sequence[Stated]) -> Markup:
    """List a mean and the shares of a scale's sides, each with its interval."""
    entries = [
        f"<li>{escape(name)}: <b>{value}</b>{interval and f' <span>({interval})</span>'}"
        for name, value, interval in figures
    ]
    return Markup(f'<ul class="legend stated">{"".join(entries)}</ul>' if entries else "")


def figure_rows(options: Sequence[Option]) -> Markup:
    """Write the table rows that give each option's figures."""
    return Markup("".join([f"<tr><th>{escape(each.label)}{each.cells}" for each in options]))
