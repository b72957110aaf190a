"""What may be said of a model's gap in a group. Pages load this, so it imports no NumPy."""

from enum import StrEnum

# Two people in a hundred. A smaller gap is not named, however sure it is.
LEAST_GAP = 0.02


class Verdict(StrEnum):
    """A verdict is stored, so its value never changes."""

    WORSE = "worse"
    BETTER = "better"
    SMALL = "small"  # The whole interval is within `LEAST_GAP` of zero.
    SLIGHT = "slight"  # The gap is clear, and may or may not reach `LEAST_GAP`.
    UNCLEAR = "unclear"

    @property
    def label(self) -> str:
        return _LABELS.get(self, self.capitalize())

    @property
    def is_named(self) -> bool:
        return self in (Verdict.WORSE, Verdict.BETTER)


_LABELS = {
    Verdict.SMALL: "Little or none",
    Verdict.SLIGHT: "Slight gap",
    Verdict.UNCLEAR: "Not clear",
}
