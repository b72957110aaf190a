"""Read numbers as people write them, without guessing what a lone comma or point means."""

import numpy as np
import pandas as pd

_SPACES = " \u00a0\u202f\u2009'’"
_PERCENT = f"[{_SPACES}]?%"


class BadNumber(Exception):
    def __init__(self, row: int, reason: str) -> None:
        self.row = row
        self.reason = reason


def _pattern(decimal: str, thousands: str) -> str:
    # Groups of two are the Indian way: 12,34,567.
    grouped = (
        rf"[1-9][0-9]{{0,2}}(?:[{thousands}{_SPACES}][0-9]{{3}})+"
        rf"|[1-9][0-9]?(?:[{thousands}][0-9]{{2}})+[{thousands}][0-9]{{3}}"
    )
    fraction = rf"[{decimal}][0-9]"
    plain = rf"(?:[0-9]+(?:{fraction}*)?|{fraction}+)(?:[eE][+-]?[0-9]+)?"
    # No percentage runs to thousands, so 12,345% has a decimal comma.
    return rf"(?:[+-]?(?:{plain}(?:{_PERCENT})?|(?:{grouped})(?:{fraction}*)?))?"


def parse_numbers(cells: pd.Series, *, point_is_usual: bool) -> np.ndarray:
    """Read a column of text as numbers, or raise `BadNumber`.

    One decimal mark holds for the whole column, so any clear cell settles the others.
    """
    cells = cells.str.replace("−", "-")
    point = cells.str.fullmatch(_pattern(".", ","))
    comma = cells.str.fullmatch(_pattern(",", "."))
    _refuse(~point & ~comma, "is not a number")
    if not point.all() and not comma.all():
        first, second = sorted([(~point).idxmax(), (~comma).idxmax()])
        raise BadNumber(second, f"has another decimal mark than row {first}; use one throughout")
    if point.all() and comma.all():
        _refuse(
            cells.str.contains("," if point_is_usual else "[.,]"),
            "could have a decimal mark or a thousands mark; "
            "leave out the thousands mark, or add a decimal place",
        )
    thousands = "," if point.all() else "."
    plain = cells.str.replace(f"[{thousands}{_SPACES}%]", "", regex=True).str.replace(",", ".")
    values = plain.mask(plain == "").astype("float64[pyarrow]").to_numpy(float, na_value=np.nan)
    _refuse(pd.Series(np.isinf(values), cells.index), "is too large")
    return values / np.where(cells.str.endswith("%"), 100, 1)


def _refuse(faulty: pd.Series, reason: str) -> None:
    if faulty.any():
        raise BadNumber(faulty.idxmax(), reason)
