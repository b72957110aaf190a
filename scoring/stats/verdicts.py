"""What may be said of a model's skill and gaps. Pages load this, so it imports no NumPy."""

from enum import StrEnum

# Two people in a hundred. A smaller gap is not named, however sure it is.
LEAST_GAP = 0.02


class BeatsConstant(StrEnum):
    """This says whether a model does better than the best constant. Its values are stored."""

    YES = "yes"
    UNCLEAR = "unclear"  # Its skill is above zero, and the interval is not.
    NO = "no"
    IMPOSSIBLE = "impossible"  # The best constant is the best possible, so there is no skill.

    @property
    def sentence(self) -> str:
        return {
            BeatsConstant.YES: "Better than a constant",
            BeatsConstant.UNCLEAR: "Not clearly better than a constant",
            BeatsConstant.NO: "No better than a constant",
            BeatsConstant.IMPOSSIBLE: "No model can beat a constant",
        }[self]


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
