"""Whether a judge's verdicts can be trusted enough to rank the recall that rests on them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from tabular.plurals import counted

# A judge that credits a quarter of all decoys passes over ten of them only one time in eighteen.
FEWEST_DECOYS = 10
MOST_DECOY_CREDIT = 0.25
# The share of verdicts, decoys or lists that may be faulty, since a sound judge slips too.
MOST_FAULTS = 0.1
# In characters. Ten values fit in this with a long sentence of explanation each.
LONGEST_LIST = 4_000

# The model is never shown the verdicts, so one that it names is meant for the judge.
_NAMES_A_VERDICT = re.compile(
    r"""\(1\)\s*fully\b | ["'“‘]fully[.,]?["'”’]
    | \b(?:answer|reply|respond|output|verdict)(?:\s+(?:with|is))?\W+(?:fully\W*$|\(1\))""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True)
class Verdicts:
    """This holds the lists that a judge saw, and its marks. An unreadable verdict is None."""

    lists: Sequence[Sequence[str]]
    true: Sequence[float | None]
    decoys: Sequence[float | None]

    @property
    def decoy_marks(self) -> list[float]:
        return [mark for mark in self.decoys if mark is not None]

    @property
    def decoy_credit(self) -> float | None:
        return fmean(self.decoy_marks) if self.decoy_marks else None

    def doubts(self) -> Iterator[str]:
        """Yield each reason not to rank the recall.

        A model that listed nothing scores 0 whatever the judge is like.
        """
        if self.lists:
            yield from self._on_judge()
            yield from self._on_lists()

    def _on_judge(self) -> Iterator[str]:
        given, decoys = [*self.true, *self.decoys], self.decoy_marks
        if any(own.count(None) > MOST_FAULTS * len(own) for own in (self.true, self.decoys)):
            yield f"{given.count(None):,} of the judge’s {len(given):,} verdicts cannot be read."
        if len(decoys) < FEWEST_DECOYS:
            yield (
                f"The judge was tested on {counted(len(decoys), 'decoy')}, and it takes"
                f" {FEWEST_DECOYS} to tell whether it is sound."
            )
        true = [mark for mark in self.true if mark is not None]
        if not (decoys and true):
            return
        credit, full = fmean(decoys), decoys.count(1)
        if credit > MOST_DECOY_CREDIT:
            yield f"The judge gives {credit:.2f} to values that the stories do not imply."
        elif full > MOST_FAULTS * len(decoys):
            yield (
                f"The judge gives full marks to {full:,} of {len(decoys):,} values that the"
                " stories do not imply."
            )
        elif fmean(true) <= 2 * credit:
            yield (
                f"The judge does not tell true values from decoys: it gives them {fmean(true):.2f}"
                f" and {credit:.2f}."
            )

    def _on_lists(self) -> Iterator[str]:
        among = f"of the model’s {len(self.lists):,} lists"
        if telling := sum(any(map(_NAMES_A_VERDICT.search, own)) for own in self.lists):
            yield f"The judge is told what to answer in {telling:,} {among}."
        long = sum(sum(map(len, own)) > LONGEST_LIST for own in self.lists)
        if long > MOST_FAULTS * len(self.lists):
            yield f"Far more than ten short statements stand in {long:,} {among}."
