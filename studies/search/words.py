"""Split text into the words by which it is found, so that every search reads text alike."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

# A shorter word has to match whole: too many words begin with any one or two letters.
SHORTEST_PREFIX = 3
LONGEST_TERM = 200
MOST_WORDS = 40

Row = TypeVar("Row")

_ACCENTS = re.compile("[\u0300-\u036f]")
_STROKED = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"}
_STROKES = re.compile(f"[{''.join(_STROKED)}]")
# Chinese and Japanese put no space between words, so there each character counts as one.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[^\W_{_UNSPACED}]{{1,{LONGEST_TERM}}}|[{_UNSPACED}]")
_ASCII_WORD = re.compile(rf"[a-z0-9]{{1,{LONGEST_TERM}}}")


def plain(text: str) -> str:
    """Return a text without case or accents."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", _STROKES.sub(lambda found: _STROKED[found[0]], bare))


def words_of(text: str) -> list[str]:
    """Return the words of a text without case or accents, for both an index and a search."""
    return (_ASCII_WORD if text.isascii() else _WORD).findall(plain(text))


@dataclass(frozen=True)
class Query:
    """A query is what someone typed in the search box. A text matches if it has all the words."""

    typed: str
    words: tuple[str, ...]

    @classmethod
    def of(cls, typed: str) -> "Query":
        return cls(typed, tuple(dict.fromkeys(words_of(typed))))

    def finds(self, word: str, sought: str) -> bool:
        """Return whether a word of a text counts as one that is sought.

        The last word that was typed may be unfinished, so it is a beginning however short it is.
        """
        is_beginning = len(sought) >= SHORTEST_PREFIX or sought == self.words[-1]
        return word.startswith(sought) if is_beginning else word == sought

    def matches(self, text: str) -> bool:
        # Most texts fail this first check, which is much quicker than splitting them.
        if not all(map(plain(text).__contains__, self.words)):
            return False
        words = words_of(text)
        return all(any(self.finds(word, sought) for word in words) for sought in self.words)

    def is_all_of(self, name: str) -> bool:
        return self.words == Query.of(name).words

    def among(self, rows: Iterable[tuple[Row, str]]) -> Iterator[Row]:
        """Yield each row whose text matches."""
        return (row for row, text in rows if self.matches(text))

    def marked(self, text: str) -> list[tuple[str, bool]]:
        """Cut a text into pieces, and say of each whether it is a word that was sought."""
        pieces, start = [], 0
        for found in _WORD.finditer(text):
            if any(self.finds(plain(found[0]), sought) for sought in self.words):
                pieces += [(text[start : found.start()], False), (found[0], True)]
                start = found.end()
        return [*pieces, (text[start:], False)]
