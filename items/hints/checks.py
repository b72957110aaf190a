"""Give automatic hints on a wording.

Hints quote the words that set them off, and never decide. Each rule gives its advice, or "" if it
has none. The rules in this module hold in any language.
"""

import re
import unicodedata
from dataclasses import dataclass

from items.hints import english
from items.kinds.base import Kind
from items.wording import Wording, is_english
from tabular.label_match import fold

# On a phone 375 pixels wide, about five lines of a question and two lines of an option.
TEXT_WIDTH = 160
OPTION_WIDTH = 60
# One option is always the longest; it gives the key away only by a visible margin.
KEY_RATIO = 1.5
KEY_MARGIN = 10
_QUOTED = 50


@dataclass(frozen=True)
class Hint:
    label: str
    advice: str


def hints(kind: Kind, wording: Wording, *, language: str) -> list[Hint]:
    """Return the hints that a wording sets off.

    At most one hint per rule. The wording may be half typed, with no options or key yet.
    """
    if not kind.is_statement:
        return []
    rules = (_IN_ENGLISH if is_english(language) else {}) | _IN_ANY_LANGUAGE
    return [Hint(label, advice) for label, rule in rules.items() if (advice := rule(kind, wording))]


def _too_long(kind: Kind, wording: Wording) -> str:
    """Warn where the text or an option is too long for a phone."""
    if rest := _beyond(wording.text, TEXT_WIDTH):
        return f"From “{_opening(rest)}” on, it pushes the options down the screen. Shorten it."
    for option in wording.options:
        if _beyond(option, OPTION_WIDTH):
            return f"The option “{_opening(option)}” takes over two lines. Shorten it."
    return ""


def _key_stands_out(kind: Kind, wording: Wording) -> str:
    """Warn where the key is visibly longer than every other option."""
    others = dict(enumerate(wording.options, start=1))
    key = others.pop(wording.answer or 0, "")
    longest = max(map(_width, others.values()), default=0)
    if not kind.has_key or kind.is_check or not longest:
        return ""
    if _width(key) < max(longest * KEY_RATIO, longest + KEY_MARGIN):
        return ""
    return f"“{_opening(key)}” stands out, and people guess long options. Even out the lengths."


def _key_unnamed(kind: Kind, wording: Wording) -> str:
    """Warn where a check's text does not name its key."""
    if not (kind.is_check and wording.answer and 0 < wording.answer <= len(wording.options)):
        return ""
    key, text = wording.options[wording.answer - 1], fold(wording.text)
    named = [each for each in wording.options if re.search(rf"\b{re.escape(fold(each))}\b", text)]
    # "Strongly agree" also holds "agree", so the longest is the one that is meant.
    if max(named, key=len, default=None) == key:
        return ""
    return f"The key is “{key}”. Check that the text asks for exactly that option."


def _width(text: str) -> int:
    """Return a text's width in Latin letters: an ideograph takes two, and a combining mark none."""
    spacing = (letter for letter in text if unicodedata.category(letter) != "Mn")
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in spacing)


def _beyond(text: str, room: int) -> str:
    """Return the text from the first word that does not fit."""
    words = text.split()
    for place, word in enumerate(words):
        room -= _width(word) + bool(place)
        if room < 0:
            return " ".join(words[place:])
    return ""


def _opening(text: str) -> str:
    return text if len(text) <= _QUOTED else f"{text[:_QUOTED].rsplit(' ', 1)[0]}…"


_IN_ENGLISH = {
    "Double-barrelled": english.double_barrelled,
    "Leading": english.leading,
    "Negated": english.negated,
    "Hard to read": english.hard_to_read,
}
_IN_ANY_LANGUAGE = {
    "Too long for a phone": _too_long,
    "The key is the longest option": _key_stands_out,
    "The key is not named": _key_unnamed,
}
