"""Decide when two typed labels are the same."""

import re
import unicodedata
from functools import lru_cache

# What word processors and spreadsheets put in place of typed dashes and quotes.
_TYPOGRAPHY = str.maketrans("‐‑–—−‘’“”", "-----''\"\"", "\u200b\ufeff")
# Three zeros are left out, since 1.000 is a thousand in much of the world.
FLOAT_CODE = r"(-?[0-9]+)\.(?:00?|0{4,})"
_FLOAT_CODE = re.compile(FLOAT_CODE)
# A spreadsheet's scientific format. Past a million it drops digits, which tell ids apart.
_SCIENTIFIC = re.compile(r"-?[0-9](?:\.[0-9]{1,9})?e\+0[0-5]")
# East Asian keyboards type wide forms of the ASCII characters.
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}


@lru_cache(maxsize=1024)  # Most items of a study share their labels.
def fold(text: str) -> str:
    """Return the key by which levels and labels match across case, stray spaces and typography."""
    return " ".join(unicodedata.normalize("NFC", text.casefold()).translate(_TYPOGRAPHY).split())


def whole(text: str) -> str:
    """Return 1 for 1.0, as pandas writes a code once its column has a blank. 1.10 stays 1.10."""
    return match[1] if (match := _FLOAT_CODE.fullmatch(text)) else text


@lru_cache(maxsize=1024)
def fold_code(text: str) -> str:
    """Return the key by which levels and ids match: as `fold` has it, and with 1.0 as 1."""
    key = fold(text).translate(_NARROW)
    return whole(str(float(key)) if _SCIENTIFIC.fullmatch(key) else key)
