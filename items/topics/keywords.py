"""Find the phrases of one to three words that texts are about, in plain Python with no model.

A text is cut into sentences, and those into runs of words that could hold a keyword.

A phrase scores by its spread (the texts that use it, each counting for more the more it dwells on
it) times its specificity (its rarity among the texts, and how far it stands as a whole). The texts
are read twice, so that only a shortlist is ever held in detail.
"""

import math
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from items.topics.stop_words import BREAKS, BROAD, TITLES, VAGUE

LONGEST = 3
MOST_CHARACTERS = 50_000  # of one text; a book shows its subject well before that

# Not after an initial or a short title, as in "U.S. Senate" and "Dr. King".
_SENTENCE_END = re.compile(r"\n|(?<=[.!?])(?<!\b\w\.)(?<!\b[A-Z][a-z]\.)\s+|(?<=[.!?][\"”’])\s+")
_ADDRESS = re.compile(r"(?:https?://|www\.)\S+")
_TOKEN = re.compile(r"\w+(?:[-'’]\w+)*|\S")
_WORD = re.compile(r"[^\W\d_][\w-]{2,39}|[A-Z]{2}")
_TITLE = "|".join(sorted(map(str.title, TITLES)))
_PERSON = re.compile(rf"\b(?:{_TITLE})\.?((?: [A-Z][\w-]*\.?){{1,3}})(?= [a-z]|['’,])")

MOST_TALLIED = 400_000
SHORTLIST = 20_000
TITLE_USES = 3  # what a use in a title counts for
EXAMPLE_LENGTH = 280
RIVALS = 5  # how many better phrases with the same word a phrase is compared with
# A phrase is a fragment of a longer one that accounts for this share of its uses.
FRAGMENT_SHARE = 0.6


@dataclass(frozen=True)
class Text:
    id: int
    title: str
    body: str


class Use(NamedTuple):
    """Describe one place where a phrase stands."""

    key: str
    words: list[str]
    opens: bool  # no word of substance comes right before it
    closes: bool  # or right after it


def key_of(phrase: str) -> str:
    """Return what a phrase has in common with its plural and its other letter cases."""
    return " ".join(map(_stem, phrase.split()))


def sentences(text: Text) -> Iterator[tuple[str, list[Use]]]:
    """Yield the title, then each different sentence, with the phrases in it."""
    body = _ADDRESS.sub(" … ", text.body[:MOST_CHARACTERS])
    names = {word for name in _PERSON.findall(body) for word in re.findall(r"\w+", name)}
    lines = (" ".join(line.split()) for line in (text.title, *_SENTENCE_END.split(body)))
    for line in dict.fromkeys(lines):
        yield line, [use for run in _runs(line, names) for use in _uses(run)]


def _runs(sentence: str, names: set[str]) -> Iterator[list[str]]:
    run: list[str] = []
    for token in (*_TOKEN.findall(sentence), "."):
        if _has_substance(token) and token.partition("-")[0] not in names:
            run.append(token)
        elif run:
            yield run
            run = []


def _uses(run: list[str]) -> Iterator[Use]:
    stems = list(map(_stem, run))
    firm = [stem not in VAGUE for stem in stems]
    for first in filter(firm.__getitem__, range(len(run))):
        # "York" does not stand by itself in "New York", however vague "new" is.
        opens = first == 0 or not (
            firm[first - 1] or " ".join(run[first - 1 : first + 1]).istitle()
        )
        for end in range(first + 1, min(first + LONGEST, len(run)) + 1):
            if firm[end - 1]:
                yield Use(" ".join(stems[first:end]), run[first:end], opens, end == len(run))


@lru_cache(maxsize=100_000)
def _has_substance(token: str) -> bool:
    word = token.lower()
    return bool(_WORD.fullmatch(token)) and word not in BREAKS and word not in TITLES


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    if word.endswith("s") and word[:-1].isupper():
        return word[:-1].casefold()
    word = word.casefold()
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith(("sses", "xes", "ches", "shes")):
        return word[:-2]
    return word if word.endswith(("ss", "us", "is")) else word.removesuffix("s")


@dataclass(frozen=True)
class Phrase:
    key: str
    text: str
    score: float
    example: str
    sources: tuple[int, ...]  # the example's comes first


@dataclass
class _Evidence:
    uses: Counter[int] = field(default_factory=Counter)  # by text
    titles: set[int] = field(default_factory=set)
    spellings: Counter[str] = field(default_factory=Counter)
    opens: int = 0
    closes: int = 0
    example: tuple[float, int, str, str] = (-1, 0, "", "")  # fitness, text, sentence, spelling

    def note(self, use: Use, text: int, sentence: str, fitness: float) -> None:
        spelling = " ".join(use.words)
        self.uses[text] += 1
        self.spellings[spelling] += 1
        self.opens += use.opens
        self.closes += use.closes
        if fitness > self.example[0]:
            self.example = (fitness, text, sentence, spelling)


def find_phrases(
    read: Callable[[], Iterable[Text]], *, limit: int, known: Collection[str] = ()
) -> list[Phrase]:
    """Return the best phrases, best first, apart from those whose keys are `known`."""
    shortlist, texts = _shortlist(read())
    evidence = _gather(read(), shortlist)
    scores = {key: _spread(each) * _specificity(key, each, texts) for key, each in evidence.items()}
    for key in _fragments(evidence, scores):
        scores[key] = 0
    _demote_variants(evidence, scores)
    best = [key for key in _ranked(scores) if key not in known][:limit]
    return [_phrase(key, scores[key], evidence[key]) for key in best]


def _shortlist(texts: Iterable[Text]) -> tuple[set[str], int]:
    tally: Counter[str] = Counter()
    count = 0
    for text in texts:
        count += 1
        tally.update(use.key for _, uses in sentences(text) for use in uses)
        if len(tally) > MOST_TALLIED:
            tally = Counter(dict(tally.most_common(MOST_TALLIED // 2)))
    return {key for key, uses in tally.most_common(SHORTLIST) if uses > 1}, count


def _gather(texts: Iterable[Text], keys: set[str]) -> dict[str, _Evidence]:
    evidence: dict[str, _Evidence] = defaultdict(_Evidence)
    seen: set[int] = set()
    for text in texts:
        found = list(sentences(text))
        dwelling = Counter(use.key for _, uses in found for use in uses)
        for place, (sentence, uses) in enumerate(found):
            # A sentence that an earlier text has too is a byline, a footer or a reprint. It says
            # that this text has the phrase, and nothing of how much the phrase matters.
            is_repeat = hash(sentence) in seen
            seen.add(hash(sentence))
            is_whole = place > 0 and 60 <= len(sentence) <= EXAMPLE_LENGTH and sentence[-1] in ".?"
            for use in uses:
                if use.key not in keys:
                    continue
                each = evidence[use.key]
                if is_repeat:
                    each.uses[text.id] += 0
                    continue
                each.note(use, text.id, sentence, dwelling[use.key] * (1 if is_whole else 0.1))
                if place == 0:
                    each.titles.add(text.id)
    return {key: each for key, each in evidence.items() if each.uses.total() > 1}


def _spread(each: _Evidence) -> float:
    """Score a phrase by the texts that use it.

    A passing mention counts for little, and the hundredth text for less than the second.
    """
    weights = (uses + TITLE_USES * (text in each.titles) for text, uses in each.uses.items())
    return sum(math.log(uses + 0.6) ** 1.5 for uses in weights if uses) ** 0.7


def _specificity(key: str, each: _Evidence, texts: int) -> float:
    uses = each.uses.total()
    rarity = math.log((texts + 2) / (len(each.uses) + 1))
    # An adjective hardly ever closes a run, and the tail of a longer phrase hardly ever opens one.
    wholeness = math.sqrt(min(each.closes / uses / 0.4, 1) * min(each.opens / uses / 0.4, 1))
    spelling = _spelling(each)
    if " " in key:
        form = 0.6 if spelling.istitle() else 1  # a name is seldom a matter of opinion
    elif key in BROAD or (key.endswith("ed") and not key.endswith(("eed", "hatred"))):
        form = 0  # too broad, or a verb
    else:
        # A lone word is mostly too broad, unless a text is about it.
        form = (0.7 if each.titles else 0.3) * wholeness * (1 - len(each.uses) / (uses + 1))
    return math.sqrt(rarity) * wholeness * form


def _fragments(evidence: dict[str, _Evidence], scores: dict[str, float]) -> Iterator[str]:
    for key, each in evidence.items():
        words, uses = key.split(), each.uses.total() if scores[key] else 0
        for part in {*words, " ".join(words[1:]), " ".join(words[:-1])} - {key}:
            if part in evidence and uses >= FRAGMENT_SHARE * evidence[part].uses.total():
                yield part


def _demote_variants(evidence: dict[str, _Evidence], scores: dict[str, float]) -> None:
    """Lower a phrase that shares words and texts with a better one, so that the list is varied."""
    better: dict[str, list[str]] = defaultdict(list)
    for key in _ranked(scores):
        words, uses = set(key.split()), evidence[key].uses
        likeness = 0.0
        for rival in {rival for word in words for rival in better[word][:RIVALS]}:
            shared = len(words.intersection(rival.split())) / min(len(words), rival.count(" ") + 1)
            likeness = max(likeness, shared * len(uses.keys() & evidence[rival].uses) / len(uses))
        scores[key] *= 1 - 0.6 * likeness
        for word in words:
            better[word].append(key)


def _ranked(scores: dict[str, float]) -> list[str]:
    return sorted(filter(scores.get, scores), key=lambda key: (-scores[key], key))


def _spelling(each: _Evidence) -> str:
    """Return the commonest wording, in the fewest capitals that any text gives it."""
    wordings: Counter[str] = Counter()
    for spelling, uses in each.spellings.items():
        wordings[spelling.lower()] += uses
    commonest = wordings.most_common(1)[0][0]
    spellings = (spelling for spelling in each.spellings if spelling.lower() == commonest)
    return min(spellings, key=lambda spelling: sum(map(str.isupper, spelling)))


def _phrase(key: str, score: float, each: _Evidence) -> Phrase:
    _, source, sentence, as_spelled = each.example
    start = sentence.find(as_spelled) - EXAMPLE_LENGTH // 2
    if len(sentence) > EXAMPLE_LENGTH and start > 0:
        sentence = "… " + sentence[start:].partition(" ")[2]
    example = textwrap.shorten(sentence, EXAMPLE_LENGTH, placeholder=" …", break_on_hyphens=False)
    spelling = _spelling(each)
    sources = (source, *(text for text in each.uses if text != source))
    return Phrase(key, spelling[0].upper() + spelling[1:], score, example, sources)
