"""Find which topics a short text names, such as an article's title.

Words are compared as suggested keywords are, whatever their letter case and plural.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from items.topics.keywords import key_of
from items.topics.stop_words import BREAKS, BROAD, VAGUE

# Thai, Lao, Japanese, Chinese and Korean join words up, so each of their letters counts as a word.
_JOINED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# The range beside \w holds the vowel signs of Indic scripts.
_WORD = re.compile(rf"[{_JOINED}]|(?:(?![{_JOINED}_])[\w\u0900-\u0963\u0966-\u0dff])+")
_ACCENT = re.compile("[\u0300-\u036f]")
_POSSESSIVE = re.compile(r"['’]s\b")
_SENTENCE_END = re.compile(r"[.!?]\s")


def words_of(text: str) -> list[str]:
    """Return the stems of a text's words, without accents."""
    bare = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    stems = (key_of(word.lower()) for word in _WORD.findall(_POSSESSIVE.sub("", bare)))
    # In an address, no capitals tell the plural "HBCUs" from a word like "campus".
    return [stem[:-1] if len(stem) > 4 and stem.endswith("us") else stem for stem in stems]


_SMALL = frozenset(words_of("a an and at by for from in of on or the to versus vs with"))
_WEAK = frozenset(words_of(" ".join(BREAKS | BROAD | VAGUE)))


def telling_words(name: str) -> list[str]:
    """Return the stems that a text must have to name a topic."""
    words = words_of(name)
    return [word for word in words if word not in _SMALL] or words


class Matcher:
    """Match texts against the names of topics, which are given by their ids."""

    def __init__(self, names: Mapping[int, str]) -> None:
        self._by_word: dict[str, list[tuple[int, list[str]]]] = defaultdict(list)
        for topic, name in names.items():
            if words := telling_words(name):
                self._by_word[max(words, key=len)].append((topic, words))

    def in_headings(self, headings: Iterable[str]) -> Iterator[int]:
        """Yield the topics whose words all stand in one of these, longest name first."""
        for heading in headings:
            yield from (topic for topic, _ in self._named(words_of(heading)))

    def in_prose(self, text: str) -> Iterator[int]:
        """Yield the topics whose words all stand in one sentence.

        A topic of one everyday word, such as Education, is left out: prose uses it in passing.
        """
        for sentence in _SENTENCE_END.split(text):
            for topic, words in self._named(words_of(sentence)):
                if len(words) > 1 or words[0] not in _WEAK:
                    yield topic

    def _named(self, text: Sequence[str]) -> list[tuple[int, list[str]]]:
        present = set(text)
        found = [
            (topic, words)
            for word in present
            for topic, words in self._by_word.get(word, ())
            if present.issuperset(words) and _stand_together(words, text)
        ]
        return sorted(found, key=lambda each: (-len(each[1]), each[0]))


def _stand_together(words: list[str], text: Sequence[str]) -> bool:
    """Tell whether a name of single letters stands in a row. Whole words may stand apart."""
    if all(len(word) == 1 for word in words):
        return f" {' '.join(words)} " in f" {' '.join(text)} "
    return True
