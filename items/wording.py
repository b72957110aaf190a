"""Define the part of an item that editors revise and approve, and its limits."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from tabular.label_match import fold

MAX_OPTIONS = 26
MAX_OPTION_LENGTH = 1_000
MAX_TEXT_LENGTH = 5_000
MAX_PASSAGE_LENGTH = 10_000
DIFFICULTIES = ("easy", "medium", "hard")


@dataclass(frozen=True)
class Wording:
    text: str
    options: tuple[str, ...]
    answer: int | None = None
    rationale: str = ""
    difficulty: str = ""
    passage: str = ""
    is_reversed: bool = False
    details: dict[str, str] = field(default_factory=dict)  # those that are filled in

    @classmethod
    def of(cls, holder: Any) -> "Wording":
        """Return the wording of a revision or of a table's row."""
        parts = {name: getattr(holder, name) for name in _PARTS}
        return cls(**parts | {"options": tuple(holder.options)})


_PARTS = [part.name for part in fields(Wording)]


def is_english(language: str) -> bool:
    """Tell whether a language is English of any region, as in `en-GB`."""
    return language.lower().partition("-")[0] == "en"


def options_fault(options: Sequence[str]) -> str:
    """Return why these cannot be an item's options, or "" if they can."""
    if not 2 <= len(options) <= MAX_OPTIONS:
        return f"Give between 2 and {MAX_OPTIONS} options."
    if len(set(map(fold, options))) < len(options):
        return "Two options are the same."
    if max(map(len, options)) > MAX_OPTION_LENGTH:
        return f"An option has over {MAX_OPTION_LENGTH:,} characters."
    return ""
