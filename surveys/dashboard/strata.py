"""Compare the sample with its targets and quotas, and say whom to recruit next.

All of it is worked out from the snapshot's shown cells. So it tells no more than they do, and
moving a target or a quota is no way to probe for an exact count.
"""

from dataclasses import dataclass

from studies.models import Study
from surveys.dashboard import cells
from surveys.dashboard.models import Snapshot
from surveys.models import Level, Stratum


@dataclass(frozen=True)
class Row:
    # Copied from the level, so that no template can reach `Level.taken`.
    stratum: str
    label: str
    target: float | None  # in percent, like `share`
    is_assumed: bool
    quota: int | None
    is_hard: bool
    people: int | None
    is_under_ten: bool  # Where it is False, a hidden level may still be.
    share: float | None
    wanted: int  # by its quota, or else by its target at the sample's present size
    short: int  # where `people` is hidden, the least that it can be
    urgency: float  # the part of `wanted` that it lacks, as far as that can be told
    flagged: int | None
    flagged_percent: float | None


@dataclass(frozen=True)
class Table:
    stratum: Stratum
    rows: list[Row]

    @property
    def title(self) -> str:
        return self.rows[0].stratum


def tables(study: Study, snapshot: Snapshot) -> list[Table]:
    """Return a table of shown counts, targets and quotas for each stratum."""
    strata = study.strata.prefetch_related("levels")
    return [Table(each, _rows(each, snapshot)) for each in strata if each.levels.all()]


def to_recruit(found: list[Table]) -> list[Row]:
    """Return the levels that lack most, for their size. Less than a batch may be only rounding."""
    short = [row for table in found for row in table.rows if row.short >= cells.BATCH]
    return sorted(short, key=lambda row: -row.urgency)


def maybe_short(found: list[Table]) -> list[Row]:
    """Return hidden levels of which the study wants a batch or more."""
    rows = (row for table in found for row in table.rows)
    return [row for row in rows if row.people is None and row.short < cells.BATCH <= row.wanted]


def _rows(stratum: Stratum, snapshot: Snapshot) -> list[Row]:
    levels = list(stratum.levels.all())
    counts = snapshot.cells.get(stratum.name, {})
    flags = snapshot.flags["cells"].get(stratum.name, {}) if snapshot.flags else {}
    # The hidden levels and those who declined, together.
    rest = max(snapshot.people - sum(count or 0 for count in counts.values()), 0)
    # Targets are shares of the people in levels that have one, as in weighting. An assumed share
    # is one of everybody.
    shares = stratum.shares
    is_partial = stratum.has_targets and not stratum.assumption
    compared = [level for level in levels if level.label in shares or not is_partial]
    base = sum(counts.get(level.label) or 0 for level in compared)
    if any(counts.get(level.label) is None for level in compared):
        base += rest

    def row(level: Level) -> Row:
        people, target = counts.get(level.label), shares.get(level.label, 0)
        is_under_ten = level.label in snapshot.under_ten.get(stratum.name, ())
        wanted = round(target * base) if level.quota is None else level.quota
        if people is not None:
            lacking = wanted - people
            short = cells.rounded(lacking)
        elif is_under_ten:
            lacking, short = wanted - cells.BATCH // 2, wanted - cells.BATCH + 1
        else:
            lacking = wanted - max(rest, cells.BATCH)
            short = lacking // cells.BATCH * cells.BATCH
        flagged, among = flags.get(level.label, (None, None)) if people else (None, None)
        return Row(
            stratum=stratum.name.replace("_", " ").capitalize(),
            label=level.label,
            target=100 * target or None,
            is_assumed=bool(target and not level.target),
            quota=level.quota,
            is_hard=level.is_hard,
            people=people,
            is_under_ten=is_under_ten,
            share=100 * people / base if people and level in compared else None,
            wanted=wanted,
            short=short if min(lacking, short) >= cells.BATCH else 0,
            urgency=lacking / max(wanted, 1),
            flagged=flagged,
            flagged_percent=100 * flagged / among if flagged and among else None,
        )

    return list(map(row, levels))
