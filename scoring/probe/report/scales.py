"""Choose the axes of charts, and write their figures.

Places are percentages of the plot, so that a chart stretches to any width while its text and
marks keep their size.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

Tick = tuple[float, str]


def written(value: float | None, form: str = ".2f") -> str:
    """Format a figure with a true minus sign. One that is undefined becomes a dash."""
    return "–" if value is None else format(value, f"z{form}").replace("-", "−")


@dataclass(frozen=True)
class Scale:
    """A scale runs from `low` to `high` in whole steps. `form` formats its labels."""

    low: float
    high: float
    step: float
    form: str = "g"

    def along(self, value: float) -> float:
        """Return how far from the plot's left edge a value stands."""
        return round(100 * (value - self.low) / (self.high - self.low), 1)

    def down(self, value: float) -> float:
        """Return how far from the plot's top a value stands."""
        return round(100 - self.along(value), 1)

    @property
    def ticks(self) -> list[Tick]:
        """Return each step's label, with how far from the low end it stands."""
        steps = range(round((self.high - self.low) / self.step) + 1)
        values = (round(self.low + each * self.step, 12) for each in steps)
        return [(self.along(value), written(value, self.form)) for value in values]


SHARES = Scale(0, 1, 0.25, ".0%")
UNIT = Scale(0, 1, 0.25)
SIGNED_UNIT = Scale(-1, 1, 0.5)


def scale_around(figures: Iterable[float | None]) -> Scale:
    """Return a scale of round steps that holds zero and all the figures.

    It spans at least 0.005, so that rounding error is never drawn as an effect.
    """
    known = [0.0, *(each for each in figures if each is not None)]
    low, high = min(known), max(*known, min(known) + 0.005)
    step = _round_step((high - low) / 5)
    return Scale(math.floor(low / step) * step, math.ceil(high / step) * step, step)


def round_layers(last: int, most_steps: int) -> range:
    """Return the layers from 0 to `last` that get a label."""
    return range(0, last + 1, round(_round_step(max(last / most_steps, 1))))


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)
