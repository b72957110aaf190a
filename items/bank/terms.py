"""An item is found by terms: its words, and the facts that change only with its wording."""

import re
import unicodedata

# A shorter word has to match whole: too many words begin with any one or two letters.
SHORTEST_PREFIX = 3
LONGEST_TERM = 200

_ACCENTS = re.compile("[\u0300-\u036f]")
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
# Chinese and Japanese put no space between words, so there each character counts as one.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[^\W_{_UNSPACED}]{{1,{LONGEST_TERM}}}|[{_UNSPACED}]")
_ASCII_WORD = re.compile(rf"[a-z0-9]{{1,{LONGEST_TERM}}}")


def words_of(text: str) -> list[str]:
    """Return the words of a text without case or accents, for both the index and a search."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_STROKED)
    return _WORD.findall(unicodedata.normalize("NFC", plain))


def fact_terms(**facts: object) -> list[str]:
    """Return a term for each fact that is not blank or false, such as an item's kind.

    No word has an underscore, so no search can match a fact by accident. Values are written in
    hexadecimal, since a model's name may hold spaces and quotation marks.
    """
    return [
        f"_{name}_{str(value)[:LONGEST_TERM].encode().hex()}"
        for name, value in facts.items()
        if value
    ]
