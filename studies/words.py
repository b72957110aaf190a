"""Split text into the words by which it is found, so that every search reads text alike."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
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
_LETTER = rf"[^\W_{_UNSPACED}]"
_WORD = re.compile(rf"{_LETTER}{{1,{LONGEST_TERM}}}|[{_UNSPACED}]")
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


def _pattern(word: str, *, is_beginning: bool) -> re.Pattern[str]:
    """Return a pattern that finds a word in plain text where `words_of` would find it."""
    if not re.match(_LETTER, word):
        return re.compile(word)
    # A pattern that starts with the word itself is far quicker than one that first looks behind.
    return re.compile(f"{word}(?<!{_LETTER}{word})" + ("" if is_beginning else f"(?!{_LETTER})"))


@dataclass(frozen=True)
class Query:
    """A query is what someone typed in the search box. A text matches if it has all the words."""

    typed: str
    words: tuple[str, ...]

    @classmethod
    def of(cls, typed: str) -> "Query":
        return cls(typed, tuple(dict.fromkeys(words_of(typed))))

    @cached_property
    def _patterns(self) -> list[re.Pattern[str]]:
        """Return a pattern for each word. The last may be unfinished, however short it is."""
        return [
            _pattern(word, is_beginning=len(word) >= SHORTEST_PREFIX or word == self.words[-1])
            for word in self.words
        ]

    def matches(self, text: str) -> bool:
        bare = plain(text)
        return all(pattern.search(bare) for pattern in self._patterns)

    def is_all_of(self, name: str) -> bool:
        return self.words == Query.of(name).words

    def among(self, rows: Iterable[tuple[Row, str]]) -> Iterator[Row]:
        """Yield each row whose text matches."""
        return (row for row, text in rows if self.matches(text))

    def marked(self, text: str) -> list[tuple[str, bool]]:
        """Cut a text into pieces, and say of each whether it is a word that was sought."""
        pieces, start = [], 0
        for found in _WORD.finditer(text):
            if any(pattern.search(plain(found[0])) for pattern in self._patterns):
                pieces += [(text[start : found.start()], False), (found[0], True)]
                start = found.end()
        return [*pieces, (text[start:], False)]
