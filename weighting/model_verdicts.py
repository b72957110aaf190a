"""Say in words what the model's check on held-out answers found, for everyone and each group.

The command, the report and a run's page all quote these. The web process loads this module, so it
imports no numerics.
"""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from surveys.sampling.error_bound import Z
from tabular.plurals import counted

if TYPE_CHECKING:
    from weighting.estimation.modelled.run import Group

LIMITS = (
    "A modelled figure is an estimate, not a count. The model draws each group toward everyone, so "
    "it understates how much groups differ, and most where a difference concerns a single item. It "
    "cannot mend self-selection: it knows only the people who took part."
)
# A gain is clear if its interval's low end would not be written as 0%.
LEAST_GAIN = 0.01


@dataclass(frozen=True)
class Verdict:
    """Hold how the model did for one group.

    `removed` is the part of the measured shares' squared error that the model took away, and `low`
    and `high` are its 95% interval. They are None where too few answered to tell.
    """

    name: str
    people: int
    held_out: int
    is_everyone: bool
    differs: bool = False
    removed: float | None = None
    low: float | None = None
    high: float | None = None

    @property
    def is_checked(self) -> bool:
        return self.removed is not None

    @property
    def helped(self) -> bool:
        return self.low is not None and self.low >= LEAST_GAIN

    @property
    def harmed(self) -> bool:
        return self.high is not None and self.high < 0

    @property
    def quoted(self) -> float | None:
        """Return the part of the error that the words claim was removed.

        No model removes all of an error, so of an interval that reaches it only the low end counts.
        """
        return self.low if self.high == 1 else self.removed

    @property
    def amount(self) -> str:
        """Return the error removed, for a table."""
        if not self.is_checked:
            return "Too few answers"
        if not self.helped:
            return "Worse than measured" if self.harmed else "No clear gain"
        return f"{self.removed:.0%}" if self.quoted == self.removed else f"At least {self.low:.0%}"

    @property
    def interval(self) -> str:
        """Return the interval of a clear gain, unless `amount` is its low end."""
        if not self.helped or self.quoted == self.low:
            return ""
        return f"{self.low:.0%} to {self.high:.0%}"

    @property
    def difference(self) -> str:
        """Return whether the group differs from everyone, for a table."""
        if self.is_everyone or not self.is_checked:
            return ""
        return "Differs" if self.differs else "No evidence that it differs"

    @property
    def sentences(self) -> str:
        """Return the finding as a researcher may quote it."""
        whom = "everyone" if self.is_everyone else f"the group “{self.name}”"
        whom = f"{whom} ({counted(self.people, 'person', 'people')})"
        if not self.is_checked:
            return f"For {whom}, there were too few answers to check the model."
        if self.helped:
            sure = f"95% interval {self.interval}" if self.interval else "low end of a 95% interval"
            effect = f"removed {self.amount.lower()} of the measured shares’ squared error ({sure})"
        elif self.harmed:
            effect = "did worse than the measured shares"
        else:
            effect = "did neither clearly better nor clearly worse than the measured shares"
        tested = counted(self.held_out, "held-out answer")
        found = f"For {whom}, the model {effect}, judged on {tested}."
        if self.is_everyone:
            return found
        if self.differs:
            return f"{found} It found evidence that the group differs from everyone."
        return f"{found} It found no evidence that the group differs from everyone."


def verdicts_of(groups: Sequence["Group"]) -> list[Verdict]:
    """Return a verdict for each modelled group. The first group is everyone."""
    return [_verdict(group, place == 0) for place, group in enumerate(groups)]


def name_of(variable: str, level: str, *, is_everyone: bool = False) -> str:
    """Return a group's name for readers. A named group's variable and level are both its name."""
    if is_everyone:
        return "Everyone"
    return level if level == variable else f"{variable}: {level}"


def _verdict(group: "Group", is_everyone: bool) -> Verdict:
    name = name_of(group.variable, group.level, is_everyone=is_everyone)
    about = (name, group.people, group.held_out, is_everyone)
    gain, error = group.over_direct, group.direct_error
    # Where all gave the same answer, the measured shares have no error to remove.
    if math.isnan(gain.value) or not error > 0:
        return Verdict(*about)
    removed, margin = min(gain.value / error, 1.0), Z * gain.se / error
    differs = bool(group.over_alike.is_clear)
    return Verdict(*about, differs, removed, removed - margin, min(removed + margin, 1.0))


def overview(verdicts: Sequence[Verdict]) -> list[str]:
    """Return the finding for everyone, and then one that counts the groups."""
    everyone, *groups = verdicts
    checked = [each for each in groups if each.is_checked]
    parts, differing = [], sum(each.differs for each in checked)
    if checked:
        helped = sum(each.helped for each in checked)
        among = "all of them" if helped == len(checked) > 1 else helped or "none"
        parts.append(
            f"Of {counted(len(checked), 'group')} checked, the model clearly did better than the "
            f"measured shares in {among}."
        )
    if differing:
        parts.append(f"In {differing}, it found evidence that the group differs from everyone.")
    if alike := len(checked) - differing:
        parts.append(f"In {alike}, it found no evidence that the group differs.")
    if unchecked := len(groups) - len(checked):
        parts.append(f"{counted(unchecked, 'group')} gave too few answers to check.")
    return [everyone.sentences, " ".join(parts)] if parts else [everyone.sentences]


def save(verdicts: Sequence[Verdict], folder: Path) -> None:
    """Keep a stored run's verdicts in its folder, with which they are deleted."""
    (folder / "verdicts.json").write_text(json.dumps(list(map(asdict, verdicts))))


def load(folder: Path) -> list[Verdict]:
    """Return a stored run's verdicts, or none if it has no model."""
    try:
        return [Verdict(**each) for each in json.loads((folder / "verdicts.json").read_bytes())]
    except FileNotFoundError:
        return []
