"""Cut a text into words, in any script."""

import re
import unicodedata
from functools import cache

# An answer of fewer words may be a list, and two people may well write the same one.
SHORT = 6

# Thai, Lao, Tibetan, Burmese, Khmer, Japanese and Chinese have no spaces, so a letter is a word.
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\s{_UNSPACED}]+")


def words_of(text: str) -> list[str]:
    """Return a text's words, without case, digits, punctuation or invisible characters."""
    return _WORD.findall("".join(map(_kept, unicodedata.normalize("NFKC", text).casefold())))


@cache
def _kept(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Cf" or character in "'’":
        return ""
    # Marks stay, since many scripts write their vowels with them.
    return character if category[0] in "LM" else " "
