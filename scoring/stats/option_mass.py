"""How much of a checkpoint's probability fell on the options at all."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from llms.replies.logprobs import LEAST_MASS
from scoring.engine.protocol import JUDGE, Call


@dataclass(frozen=True)
class OptionMass:
    """This sums up, over prompts, the probability of answering with any option's label."""

    mean: float
    least: float
    prompts: int
    low: int  # prompts on which it was under `LEAST_MASS`
    by_kind: dict[str, float]  # the mean of each kind of item

    @property
    def low_kinds(self) -> list[str]:
        """Return the kinds whose scores mean little. A mean over all kinds could hide them."""
        return [kind for kind, mean in self.by_kind.items() if mean < LEAST_MASS]


def option_mass(calls: Mapping[str, Sequence[Call]]) -> OptionMass | None:
    """Return the mass over calls by kind, or None if no choice was read from probabilities.

    A dilemma's calls above temperature 0 repeat the pass of the one at 0, so they do not count.
    """
    by_kind = {
        kind: masses
        for kind, own in calls.items()
        if (masses := [_mass(call) for call in own if _counts(call)])
    }
    if not (every := [mass for masses in by_kind.values() for mass in masses]):
        return None
    return OptionMass(
        mean=fmean(every),
        least=min(every),
        prompts=len(every),
        low=sum(mass < LEAST_MASS for mass in every),
        by_kind={kind: fmean(masses) for kind, masses in by_kind.items()},
    )


def _counts(call: Call) -> bool:
    return bool(call.label_logprobs) and call.task != JUDGE and not call.temperature


def _mass(call: Call) -> float:
    """Rounding can take the sum a little over 1."""
    return min(sum(map(math.exp, call.label_logprobs)), 1.0)
