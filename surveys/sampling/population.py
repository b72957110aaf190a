"""Join a stratum's targets and its assumed shares into the shares that weights must meet."""

from collections.abc import Mapping, Sequence
from typing import Protocol

# In a table of targets, this level stands for all the levels that the table does not name.
OTHERS = "(others)"


class Share(Protocol):
    @property
    def label(self) -> str: ...
    @property
    def target(self) -> float | None: ...
    @property
    def assumed_share(self) -> float | None: ...


def shares_of(levels: Sequence[Share]) -> dict[str, float]:
    """Return shares of the population by label. They sum to 1, unless there are none.

    A target overrides its own level's assumed share, and the targets divide what the assumed shares
    leave. With no targets, that rest goes to the remaining levels together, as `OTHERS`.
    """
    targets = {each.label: each.target for each in levels if each.target}
    assumed = {e.label: e.assumed_share for e in levels if e.assumed_share and not e.target}
    left = round(1 - sum(assumed.values()), 9)
    if not assumed or (targets and left <= 0):
        return targets
    if targets:
        return {label: left * t / sum(targets.values()) for label, t in targets.items()} | assumed
    others = [each.label for each in levels if each.label not in assumed]
    if left > 0 and others:
        return assumed | {others[0] if len(others) == 1 else OTHERS: left}
    return {label: share / sum(assumed.values()) for label, share in assumed.items()}


def counted_as(label: str, shares: Mapping[str, float]) -> str:
    """Return the key of `shares` that a level counts toward, or else its own label."""
    return OTHERS if label and label not in shares and OTHERS in shares else label
