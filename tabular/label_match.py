"""Decide when two typed labels are the same."""

import unicodedata
from functools import lru_cache

# What word processors and spreadsheets put in place of typed dashes and quotes.
_TYPOGRAPHY = str.maketrans("‐‑–—−‘’“”", "-----''\"\"", "\u200b\ufeff")


@lru_cache(maxsize=1024)  # Most items of a study share their labels.
def fold(text: str) -> str:
    """Return the key by which levels and labels match across case, stray spaces and typography."""
    return " ".join(unicodedata.normalize("NFC", text.casefold()).translate(_TYPOGRAPHY).split())
