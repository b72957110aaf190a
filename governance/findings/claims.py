"""Decide what a release's public pages may claim, within one error budget for all of them.

Every claim that any page could make is counted beforehand, and each is tested at its part of the
budget (Bonferroni). So staff and readers may pick among the claims freely.
"""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from pathlib import Path
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

from governance.findings import totals
from governance.findings.effective_sizes import EffectiveSizes
from governance.findings.totals import ROUNDING, Cell, Form, Record, Share, Totals

if TYPE_CHECKING:
    from governance.releases.models import Release

# The chance that a release's pages make any false claim.
ERROR_BUDGET = 0.05


class Family(StrEnum):
    """Name the kinds of claim that share the budget equally."""

    EVERYONE = "everyone"
    GROUPS = "groups"
    WAVES = "waves"


class Verdict(StrEnum):
    """Say what a comparison shows. None of these means that two figures are the same."""

    HIGHER = "higher"
    LOWER = "lower"
    UNCLEAR = "unclear"  # The gap could be chance.
    MODELLED = "modelled"  # One of the figures is modelled, so nothing is claimed.
    UNTESTED = "untested"  # The release lacks what a test needs.


@dataclass(frozen=True)
class Comparison:
    """Compare `share` with `other`: a group's with everyone's, or a wave's with an earlier one's.

    Of an item's main totals, they are the one with the clearest gap. `p` is before any allowance
    for the number of comparisons, so go by `verdict`.
    """

    verdict: Verdict
    cell: Cell
    other_cell: Cell
    share: Share
    other: Share
    p: float | None = None

    @property
    def differs(self) -> bool:
        return self.verdict in (Verdict.HIGHER, Verdict.LOWER)

    @property
    def points(self) -> int:
        return self.share.percent - self.other.percent

    @property
    def is_change(self) -> bool:
        return "order" in self.cell


class Claims:
    """Give the totals and the comparisons of one release's public sample.

    `records` are its items that have figures, without the modelled cells of groups. `tests` counts
    the claims that could be made of them.
    """

    def __init__(self, records: Iterable[Record], card: Mapping[str, Any]) -> None:
        self.records = [
            {**record, "modelled": (record.get("modelled") or [])[:1]}
            for record in records
            if record["shares"]
        ]
        self._sizes = EffectiveSizes(self.records, card)
        self._margins = {
            (margin["variable"], level["level"]): level
            for margin in card.get("margins") or ()
            for level in margin["levels"]
        }
        self.tests = dict.fromkeys(Family, 0)
        for record in self.records:
            whole = self._totals(record, record)
            groups = sum(_is_comparable(record, cell) for cell in record["subgroups"])
            self.tests[Family.EVERYONE] += len(whole.main) + bool(whole.agree)
            self.tests[Family.GROUPS] += groups * len(_tested(whole))
            self.tests[Family.WAVES] += len(record.get("changes") or ())

    def level(self, family: Family) -> float:
        """Return the two-sided p under which one claim of this family may be made."""
        families = sum(map(bool, self.tests.values()))
        return ERROR_BUDGET / max(families, 1) / max(self.tests[family], 1)

    def z(self, family: Family) -> float:
        """Return that level in standard errors."""
        return -NormalDist().inv_cdf(self.level(family) / 2)

    def totals(self, record: Record, cell: Cell | None = None) -> Totals | None:
        """Return the totals of everyone, or of one of the record's cells; None if it has none."""
        return self._totals(record, cell or record) if (cell or record)["shares"] else None

    def compare(self, record: Record, cell: Cell, earlier: Cell | None = None) -> Comparison:
        """Say whether a group differs from everyone, or a wave from an `earlier` one."""
        other = earlier or record
        own, others = self._totals(record, cell), self._totals(record, other)
        pairs = [(own.main[place], others.main[place]) for place in _tested(own)]
        if own.is_modelled or others.is_modelled:
            return Comparison(Verdict.MODELLED, cell, other, *pairs[0])
        if earlier:
            family, found = Family.WAVES, _change(record, cell, earlier, own, others)
        elif _is_comparable(record, cell):
            part = self._part_of_everyone(record, cell)
            tested = [(_p_of_group(*pair, part), *pair) for pair in pairs]
            family, found = Family.GROUPS, min(tested, key=lambda each: each[0])
        else:
            found = None
        if not found:
            return Comparison(Verdict.UNTESTED, cell, other, *pairs[0])
        p, share, base = found
        verdict = Verdict.UNCLEAR
        if p < self.level(family) and share.percent != base.percent:
            verdict = Verdict.HIGHER if share.value > base.value else Verdict.LOWER
        return Comparison(verdict, cell, other, share, base, p)

    def changes(self, record: Record) -> list[Comparison]:
        """Compare each wave with the first, and with the one before it."""
        waves = {cell["wave"]: cell for cell in record.get("waves") or ()}
        return [
            self.compare(record, waves[change["to_wave"]], waves[change["from_wave"]])
            for change in record.get("changes") or ()
        ]

    def _totals(self, record: Record, cell: Cell) -> Totals:
        if cell.get("ground_truth") == "modelled":
            return totals.modelled(record, record["modelled"][0])
        if "low" in cell:
            return totals.modelled(record, cell)
        return totals.measured(record, cell["shares"], self._sizes.of(record, cell))

    def _part_of_everyone(self, record: Record, cell: Cell) -> float:
        """Return the group's part of the item's weight, erring low, or 0 if the card lacks it."""
        level = self._margins.get((cell["variable"], cell["level"]), {})
        if not (level.get("sample") and level.get("weighted")):
            return 0
        # An item may have been put to fewer of the group than the sample holds.
        asked = min(cell["n"] / record["n"] / (level["sample"] / 100), 1)
        return float(min(asked * level["weighted"] / 100, 0.5))


def claims_of(release: "Release") -> Claims:
    """Return the claims of a release, proposed or published. Its sample is read once."""
    about = json.dumps({name: release.card.get(name) for name in ("margins", "people")})
    return _read(release.folder / "sample.jsonl", release.digest, about)


@lru_cache(maxsize=8)
def _read(path: Path, digest: str, card: str) -> Claims:
    with path.open("rb") as file:
        return Claims(map(json.loads, file), json.loads(card))


def _tested(found: Totals) -> range:
    """Return which of the main totals are compared. Of two options, one says it all."""
    return range(1 if len(found.options) == 2 else len(found.main))


def _is_comparable(record: Record, cell: Cell) -> bool:
    """Tell whether a group and everyone were measured together.

    A figure that is repeated from an earlier release could differ because time has passed.
    """
    is_measured = record.get("ground_truth") != "modelled"
    return is_measured and cell.get("figures_from") == record.get("figures_from")


def _p_of_group(group: Share, everyone: Share, part: float) -> float:
    """Test a group against everyone, of whose weight it holds `part`.

    The two shares have the covariance part·V(group), so their gap has the variance
    (1 − 2·part)·V(group) + V(everyone). Answers are taken to vary as they would at everyone's share
    or midway to the group's, whichever is more, since a rare answer's tail is far from normal.
    """
    assert group.size
    assert everyone.size
    midway = (group.value + everyone.value) / 2
    spread = max(share * (1 - share) for share in (everyone.value, midway))
    variance = spread * ((1 - 2 * part) / group.size + 1 / everyone.size)
    variance += 2 * len(group.places) * ROUNDING
    return math.erfc(abs(group.value - everyone.value) / math.sqrt(2 * variance))


def _change(
    record: Record, later: Cell, earlier: Cell, own: Totals, others: Totals
) -> tuple[float, Share, Share] | None:
    """Return the release's own test of a change in the share who agree, know or choose."""
    pair = earlier["wave"], later["wave"]
    changes = {(each["from_wave"], each["to_wave"]): each for each in record.get("changes") or ()}
    name = "agree_p" if own.agree else "p"
    if own.form is Form.CHOICE or (p := changes.get(pair, {}).get(name)) is None:
        return None
    return p, own.main[0], others.main[0]
