"""Names for codes. Only words that several writers share go into one, so none quotes a writer."""

import re
from collections import Counter, defaultdict
from math import log

from llms.client import Endpoint
from scoring.kinds.open_text import limits
from scoring.kinds.open_text.clusters import Code, Coding, Corpus
from scoring.kinds.open_text.codebook import tidy_name
from tabular.label_match import fold

UNNAMED = "(no shared words)"
_IN_NAME, _SHOWN = 3, 10
_WORD = re.compile(r"(?<![\w'])[^\W\d_]{3,24}(?!\w|'t)")


class Namer:
    """A namer gives each code its name.

    A model that names a code is shown the shared words too, and never a description.
    """

    def __init__(self, corpus: Corpus, endpoint: Endpoint | None) -> None:
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

        self._endpoint = endpoint
        self._asked: dict[tuple[str, ...], str] = {}
        # A text that stands in the file twice has still been written only once.
        first: dict[tuple[bool, str], int] = {}
        self._lines: list[tuple[int, set[str]]] = []
        users: dict[tuple[bool, str], set[int]] = defaultdict(set)
        texts = corpus.texts
        for lines, writer, by_people in zip(
            texts.descriptions, texts.writers, corpus.by_people, strict=True
        ):
            voice = first.setdefault((by_people, fold(" ".join(lines))), writer)
            for line in lines:
                words = set(_WORD.findall(fold(line))) - ENGLISH_STOP_WORDS
                self._lines.append((voice, words))
                for word in words:
                    users[by_people, word].add(voice)
        shared = {word for (_, word), who in users.items() if len(who) >= limits.SMALLEST_CODE}
        voices = len(set(first.values()))
        self._rarity = {
            word: log(1 + voices / len(users[True, word] | users[False, word])) for word in shared
        }

    def names(self, coding: Coding) -> list[str]:
        words = [self._telling(code) for code in coding.codes]
        new = [each for each in dict.fromkeys(words) if each and each not in self._asked]
        if self._endpoint and new:
            from scoring.kinds.open_text import model_calls

            self._asked.update(zip(new, model_calls.names_for(new, self._endpoint), strict=True))
        return [
            tidy_name(self._asked.get(each, "")) or ", ".join(each[:_IN_NAME]) or UNNAMED
            for each in words
        ]

    def _telling(self, code: Code) -> tuple[str, ...]:
        lines = (self._lines[member] for member in code.members)
        uses = {(voice, word) for voice, words in lines for word in words if word in self._rarity}
        counts = Counter(word for _, word in uses)
        # With two users or more here, the choice of words is not one writer's either.
        ranked = sorted((-n * self._rarity[word], word) for word, n in counts.items() if n > 1)
        stems: dict[str, str] = {}
        for _, word in ranked:
            stems.setdefault(word.removesuffix("s"), word)
        return tuple(stems.values())[:_SHOWN]
