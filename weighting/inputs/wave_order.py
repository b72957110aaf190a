"""Put the names of waves in order of time, where the names tell it."""

import re
from collections.abc import Sequence

from tabular.label_match import fold

_MONTHS = (
    "january enero|february febrero|march marzo|april abril|may mayo|june junio|july julio|"
    "august agosto|september septiembre sept|october octubre|november noviembre|december diciembre"
)
_MONTH_OF = {
    spelling: number
    for number, names in enumerate(_MONTHS.split("|"), 1)
    for name in names.split()
    for spelling in (name, name[:3])
}
# Winter is missing, since it may begin or end the year that it is named for.
_MONTH_OF |= {"spring": 4, "summer": 7, "autumn": 10, "fall": 10}
_STAGES = (
    "pilot|baseline before pre pretest first|midline second|third|fourth|"
    "endline after post posttest|followup"
)
_STAGE_OF = {name: rank for rank, names in enumerate(_STAGES.split("|")) for name in names.split()}
_YEAR = re.compile(r"(19|20)\d\d")


def in_time_order(names: Sequence[str]) -> list[str] | None:
    """Return the names from the earliest to the latest, or None if they leave that in doubt.

    They may be numbered (`W2`, `W10`), dated (`2024-03`, `Q1 2024`, `Fall 2024`), or name a stage
    (`before`, `after`).
    """
    for read in (_stage, _date, _number):
        keys = [key for name in names if (key := read(fold(name))) is not None]
        if len(set(keys)) == len(names) and _are_comparable(keys):
            return [name for _, name in sorted(zip(keys, names, strict=True))]
    return None


def _are_comparable(keys: list[tuple[float, ...]]) -> bool:
    """Tell whether no date lies within another, as March 2024 does within 2024."""
    return not any(a != b and b[: len(a)] == a for a in keys for b in keys)


def _stage(name: str) -> tuple[float, ...] | None:
    rank = _STAGE_OF.get(re.sub(r"wave|round|survey|[\W_]", "", name))
    return None if rank is None else (rank,)


def _date(name: str) -> tuple[float, ...] | None:
    """Read a year with what divides it. A day and a month before the year could be either way."""
    numbers = re.findall(r"\d+", name)
    years = [number for number in numbers if _YEAR.fullmatch(number)]
    if not years:
        return None
    months = [_MONTH_OF[word] for word in re.findall(r"[^\W\d_]+", name) if word in _MONTH_OF]
    others = [int(number) for number in numbers if number not in years]
    if len(others) > 1 and numbers[0] != years[0]:
        return (int(years[0]),)
    return (int(years[0]), *months[:1], *others)


def _number(name: str) -> tuple[float, ...] | None:
    """Read a name with one number. Beside a month, that could be a day or a year."""
    numbers = re.findall(r"(?:^-)?\d+(?:\.\d+)?", name)
    has_month = any(word in _MONTH_OF for word in re.findall(r"[^\W\d_]+", name))
    return (float(numbers[0]),) if len(numbers) == 1 and not has_month else None
