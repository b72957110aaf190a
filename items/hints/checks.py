"""Automatic hints on a wording. They quote the words that set them off, and never decide."""

from dataclasses import dataclass

from items.hints import attention, english, length
from items.kinds.base import Kind
from items.wording import Wording, is_english


@dataclass(frozen=True)
class Hint:
    label: str
    advice: str


_IN_ENGLISH = {
    "Double-barrelled": english.double_barrelled,
    "Leading": english.leading,
    "Negated": english.negated,
    "Hard to read": english.hard_to_read,
}
_IN_ANY_LANGUAGE = {
    "Too long for a phone": length.too_long,
    "The key is the longest option": length.key_stands_out,
    "The key is not named": attention.key_unnamed,
}


def hints(kind: Kind, wording: Wording, *, language: str) -> list[Hint]:
    """At most one hint per rule. The wording may be half typed, with no options or key yet."""
    if not kind.is_statement:
        return []
    rules = (_IN_ENGLISH if is_english(language) else {}) | _IN_ANY_LANGUAGE
    return [Hint(label, advice) for label, rule in rules.items() if (advice := rule(kind, wording))]
