"""Match the codes in a file's cells, singly or by a range such as 18..29."""

import math
import re
from collections.abc import Iterable

from tabular.label_match import fold_code

_NUMBER = r"-?\d{1,15}(?:\.\d+)?"
_RANGE = re.compile(rf"({_NUMBER})? ?\.\. ?({_NUMBER})?")
_WHOLE = re.compile(r"(-?)0*(\d+)(?:[.,]00?)?")


def code_key(code: str) -> str:
    """Return the key by which codes match.

    Spreadsheets turn the code 01 into 1, and pandas turns it into 1.0.
    """
    whole = _WHOLE.fullmatch(code := fold_code(code))
    return whole[1] + whole[2] if whole else code


def code_number(code: str) -> float | None:
    return float(key) if re.fullmatch(_NUMBER, key := code_key(code)) else None


def range_of(code: str) -> tuple[float, float] | None:
    """Return the ends of a code that is a range. An open end is infinite."""
    match = _RANGE.fullmatch(code)
    if not match or not any(match.groups()):
        return None
    return float(match[1] or "-inf"), float(match[2] or "inf")


def range_code(low: float, high: float) -> str:
    return f"{end_text(low)}..{end_text(high)}"


def end_text(end: float) -> str:
    """Write one end of a range. An open end is blank."""
    return "" if math.isinf(end) else f"{end:.6f}".rstrip("0").rstrip(".")


def overlapping(code: str, others: Iterable[str]) -> str | None:
    """Return the first of the other codes whose range shares a number with this one's."""
    if not (ends := range_of(code)):
        return None
    ranges = ((other, range_of(other)) for other in others if other != code)
    return next((o for o, its in ranges if its and its[0] <= ends[1] and ends[0] <= its[1]), None)
