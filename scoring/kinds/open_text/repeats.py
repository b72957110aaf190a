"""Find the texts that mostly say again what another text said, in any order of the words."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from itertools import chain

from scoring.kinds.open_text.descriptions import split
from scoring.kinds.open_text.words import SHORT, words_of

# Of the letters of a passage's words, and of those of the passage that it repeats.
_SHARED, _SHARED_OF_SOURCE = 0.7, 0.35
# A passage is compared with the few that share most words with it, among each word's last users.
_USERS, _CANDIDATES = 30, 5

Passage = frozenset[str]


class Seen:
    """This holds the sentences and whole texts that were seen so far, in memory only."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._all: set[Passage] = set()
        self._by_word: dict[str, deque[Passage]] = defaultdict(lambda: deque(maxlen=_USERS))
        for text in texts:
            for passage in (frozenset(words_of(text)), *map(frozenset, _sentences(text))):
                self._add(passage)

    def holds(self, text: str, *, learn: bool = False) -> bool:
        """Tell whether half of a text or more was seen.

        With `learn`, each sentence is seen from then on, so a text can repeat itself.
        """
        whole, again, size = frozenset(words_of(text)), 0, 0
        is_known = self._has(whole)
        for words in _sentences(text):
            size += len(words)
            if self._has(sentence := frozenset(words)):
                again += len(words)
            elif learn:
                self._add(sentence)
        if learn and not is_known:
            self._add(whole)
        return is_known or 2 * again >= size > 0

    def _add(self, passage: Passage) -> None:
        if passage not in self._all:
            self._all.add(passage)
            for word in passage:
                self._by_word[word].append(passage)

    def _has(self, passage: Passage) -> bool:
        if passage in self._all or len(passage) < SHORT:
            return passage in self._all
        users = Counter(chain.from_iterable(self._by_word.get(w, ()) for w in sorted(passage)))
        return any(
            _letters(passage & source)
            >= max(_SHARED * _letters(passage), _SHARED_OF_SOURCE * _letters(source))
            for source, _ in users.most_common(_CANDIDATES)
        )


def _sentences(text: str) -> list[list[str]]:
    return [words for words in map(words_of, split(text)) if words]


def _letters(passage: Passage) -> int:
    """Long words count for more, as they are the rarer ones in every language."""
    return sum(map(len, passage))
