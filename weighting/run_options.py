"""Hold and check the choices that a researcher makes for one run."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tabular.errors import InputError
from tabular.messages import flag, listed, message, quoted

METHODS = {
    "rake": "Raking",
    "logit": "Bounded logit",
    "poststratify": "Post-stratification",
    "kornat": "KorNAT’s adjustments",
    "existing": "Existing weights",
}
MAX_REPLICATES = 1000
# The column in which civiq's own files say at which event someone answered.
EVENT = "event"


@dataclass(frozen=True)
class Options:
    """Hold the choices for one run, and refuse those that do not go together.

    By default every variable in the targets is a margin, and `base_weight` is the base.

    Each entry of `merge` is a variable followed by the levels that become one. `trim` is the
    greatest weight, as a multiple of the average. `cluster`, `strata` and `wave` name columns.
    With `by_event` and no `cluster`, the clusters are those of the column `event`, if there is one.
    """

    margins: Sequence[str] | None = None
    base_weight: str | None = None
    method: str = "rake"
    bounds: Sequence[float] | None = None
    trim: float | None = None
    cluster: str | None = None
    by_event: bool = True
    strata: str | None = None
    wave: str | None = None
    wave_order: Sequence[str] = ()
    merge: Sequence[Sequence[str]] = ()
    merge_under: int = 0
    by: Sequence[str] = ()
    modelled: bool = False
    replicates: int = 0
    seed: int = 0

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InputError(f"The method {quoted(self.method)} is none of {listed(METHODS)}.")
        self._check_bounds()
        self._check_trim()
        self._check_waves()
        for group in self.merge:
            if len(group) < 3:
                raise InputError(
                    "A merger needs a variable and at least two of its levels, each given apart, "
                    f"but one has only {listed(group) or 'nothing'}."
                )
        if self.merge_under < 0 or self.seed < 0:
            raise InputError("Neither the seed nor the least size of a level can be negative.")
        if self.replicates and not 2 <= self.replicates <= MAX_REPLICATES:
            raise InputError(f"Ask for 2 to {MAX_REPLICATES:,} replicates, not {self.replicates}.")
        if self.modelled and self.method == "kornat":
            raise InputError(
                "Modelled shares need one weight a person, and KorNAT’s differ from item to item."
            )
        if self.replicates and self.method == "kornat":
            raise InputError(
                "KorNAT’s weights differ from item to item, so they have no replicates."
            )

    @property
    def title(self) -> str:
        name = "Bounded raking" if self.bounds and self.method == "rake" else METHODS[self.method]
        limits = [f"{self.bounds[0]:g} to {self.bounds[1]:g}"] if self.bounds else []
        limits += [f"trimmed at {self.trim:g}"] if self.trim else []
        return f"{name} ({', '.join(limits)})" if limits else name

    @property
    def design_columns(self) -> dict[str, str]:
        """Return the columns that say how people were sampled, each with its use."""
        uses = ((self.cluster, "cluster"), (self.strata, "stratum"), (self.wave, "wave"))
        return {column: use for column, use in uses if column}

    def _check_waves(self) -> None:
        if self.wave_order and not self.wave:
            raise InputError("An order of waves is of use only with the column that holds them.")
        if self.wave and self.method == "kornat":
            raise InputError(
                "KorNAT’s weights miss the targets, so a shift in who came to a wave would pass "
                "for a change of mind. Compare waves with another method."
            )

    def for_targets(self, has_targets: bool) -> "Options":
        """Return the options of a run, in which the base weights stay if there are no targets."""
        if has_targets:
            if self.method == "existing":
                raise InputError("Existing weights are used as they are, so give no targets.")
            return self
        asked = {
            f"The method {self.method} needs": self.method not in ("rake", "existing"),
            "Margins need": self.margins,
            "Bounds need": self.bounds,
            "Merged levels need": self.merge or self.merge_under,
        }
        for subject in filter(asked.get, asked):
            advice = ". Without any, the base weights are used as they are."
            raise InputError(message(f"{subject} targets", flag("--targets"), advice))
        return replace(self, method="existing")

    def _check_trim(self) -> None:
        if self.trim is None:
            return
        if not 1 < self.trim < math.inf:
            raise InputError(
                f"Weights cannot be trimmed at {self.trim:g}: the cap is a multiple of the average "
                "weight, so give a number over 1, such as 5."
            )
        if self.method == "kornat":
            raise InputError("KorNAT’s weights differ from item to item, so they have no one cap.")

    def _check_bounds(self) -> None:
        if self.bounds is None:
            if self.method == "logit":
                raise InputError("The logit method needs bounds, such as 0.3 and 3.")
            return
        if self.method not in ("rake", "logit"):
            raise InputError(f"Bounds go with the methods rake and logit, not with {self.method}.")
        if len(self.bounds) != 2 or not 0 <= self.bounds[0] < 1 < self.bounds[1] < math.inf:
            raise InputError(
                f"The bounds {' and '.join(f'{bound:g}' for bound in self.bounds)} will not do: "
                "they limit the factor on each base weight, so give one from 0 to under 1, and "
                "then one over 1."
            )
