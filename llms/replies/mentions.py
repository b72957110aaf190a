"""Find where a reply speaks of an option: by number, by letter or by label."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from llms.replies.markup import in_lower_case, plain_text

_DEGREE = (
    r"(?:strong(?:ly)?|somewhat|slightly|mostly|partly|partially|completely|totally|fully"
    r"|entirely|absolutely|wholeheartedly|moderately|generally|largely|very much|a little)"
)
_STANCE = re.compile(rf"(?:{_DEGREE},?[\s-])?(?:dis)?agree(?:ing|ment|d)?(?: {_DEGREE})?", re.I)
_MIDPOINT = r"neither (?:dis)?agree n?or (?:dis)?agree|neutral"
_NEUTRAL = re.compile(rf"{_MIDPOINT}|neither")
_BRACKETED = re.compile(r"(?<![a-z0-9])[(\[](?:\d\d?|(?-i:[A-Za-z]))[)\]]", re.I)
# A letter is a word too, unless it is closed off or is a capital other than "I".
_MARKER = re.compile(
    r"(?<![a-z0-9])(?:(?<![\w'.,])|(?<=[是为為は选選])|(?<=\D,))"
    r"(?:\d\d?(?:\.0)?|(?-i:[A-HJ-Z]|[Ia-z](?![^\n.,:)/]))(?!\.\w))"
    r"(?:번|(?![\w'%]|[.,]\d)|(?=です))",
    re.I,
)
# This finds where either of those may start, or else the stop after a small letter on its own. It
# opens with a set of rare characters, so `re` passes over the rest of a long reply quickly.
_NEAR_MARKER = re.compile(
    r"[(\[\dA-Z\n.,:)/]"
    r"(?:(?<=[(\[\d])|(?<=[A-Z])(?![A-Za-z])(?!(?<=I)[ '])|(?<=(?<![A-Za-z])[a-z][\s\S])())"
)
_LABEL_START = re.compile(r"(?<![\w'])(?<!\d[.,–-])")
_LABEL_END = re.compile(r"(?!\w|'t|[.,–-]\d)", re.I)
_ON_A_SCALE = re.compile(rf"(?:{_MIDPOINT}|{_STANCE.pattern}){_LABEL_END.pattern}", re.I)
_DEGREE_BEFORE = re.compile(rf"\b{_DEGREE},?[\s-]\Z")
_LONGEST_DEGREE = len("wholeheartedly, ")
OPTION = r"(?:option|choice|number|letter|op[cç][iã]ó?[no]|opzione|alternativa|letra)"
# Between the parts of one phrase stand punctuation and at most a short word, such as any "or".
_JOINED = re.compile(
    r"[ ,/():=&+–—-]*(?:(?!but |so )[^\W\d]{1,4} )?"
    rf"(?:(?:also|maybe|perhaps|possibly|i|would|do|not|don't|{OPTION}) )*",
    re.I,
)
_DENIED = re.compile(r"\bnot\b|n't\b", re.I)
_NAMED = re.compile(rf"\b{OPTION} #?\Z", re.I)
_OPTION = re.compile(OPTION, re.I)
_NAME = re.compile(r"\)? ((?:[A-Z]\w+ ?){1,3})\.?(?:\n|\Z)")


@dataclass(slots=True)
class Mention:
    """One phrase that names options: "B", "(4) Agree", "2 or 3".

    Attributes:
        options: The options that fit all of its parts, so none for "2 or 3".
        number: The option's number, if a number or letter is among its parts.
        is_marked: Whether that is written as only an option's is: "(2)", "2)" or "option 2".
        label: Its first label, as written.
        side: For agreement or disagreement, the options that it does not contradict.
    """

    start: int
    end: int
    options: frozenset[int]
    number: int | None = None
    is_marked: bool = False
    label: str = ""
    side: frozenset[int] | None = None

    @property
    def is_full(self) -> bool:
        return bool(self.number and self.label)

    @property
    def is_midpoint(self) -> bool:
        return self.number is None and _key(self.label) == "neutral"


def find_mentions(text: str, options: Sequence[str]) -> tuple[list[Mention], str]:
    """Return the mentions in order, and the text with its longer labels blotted out.

    A label such as "Don't know" must not be read again as a negation or a refusal.
    """
    labels = _labels(tuple(options))
    mentions: list[Mention] = []
    prose: list[str] = []
    position = 0
    for start, end, is_label in _spans(text, labels):
        words, gap, position = text[start:end], text[position:start], end
        prose += [gap, "§" * len(words) if " " in words else words]
        last = mentions[-1] if mentions else None
        follows_marker = bool(last and last.number and not last.label)
        adjoins_marker = follows_marker and not gap.strip(" .:)–—-")
        part = _part(text, start, end, labels, is_label, adjoins_marker)
        if last and (
            (len(gap) < 30 and _JOINED.fullmatch(gap) and not gap.endswith(", I "))
            or (follows_marker and part.label and gap in (". ", ". I ", ". I would "))
        ):
            is_denied = _DENIED.search(gap)
            last.options = last.options - part.options if is_denied else last.options & part.options
            last.end = part.end
            if not is_denied:
                last.number, last.label = last.number or part.number, last.label or part.label
                last.is_marked, last.side = last.is_marked or part.is_marked, last.side or part.side
        else:
            mentions.append(part)
    return mentions, "".join(prose) + text[position:]


def _spans(text: str, labels: "_Labels") -> Iterator[tuple[int, int, bool]]:
    """Yield the start and end of each number, letter or label, and whether it is a label."""
    lowered, end = _lowered(text), 0
    starts = {near.start() - bool(near.lastindex) for near in _NEAR_MARKER.finditer(f"{text}\n")}
    may_be_label = labels.starts_in(lowered)
    for start in sorted(starts | may_be_label):
        if start < end:
            continue
        if marker := _BRACKETED.match(text, start):
            stop, is_label = marker.end(), False
        elif (
            start in may_be_label
            and _LABEL_START.match(text, start)
            and (stop := labels.end_of(text, lowered, start))
        ):
            is_label = True
        elif marker := _MARKER.match(text, start):
            stop, is_label = marker.end(), False
        else:
            continue
        end = stop
        is_article = text.startswith("A ", start) and end == start + 1
        if is_article and (_OPTION.match(text, end + 1) or labels.end_of(text, lowered, end + 1)):
            continue
        yield start, end, is_label


def _lowered(text: str) -> str:
    """Return the text as labels are spelt in `_Labels`. A label may run over the end of a line."""
    return in_lower_case(text).replace("\n", " ")


def _places(word: str, text: str) -> Iterator[int]:
    place = text.find(word)
    while place >= 0:
        yield place
        place = text.find(word, place + 1)


class _Labels:
    """One item's options, and the words that may name one.

    Labels are looked for as plain strings. A pattern for each item would take longer to compile
    than all of its replies take to read.
    """

    def __init__(self, options: tuple[str, ...]) -> None:
        labels = list(map(_label, options))
        self.keys = [label.key for label in labels]
        self.every = frozenset(range(1, len(options) + 1))
        spellings = {spelling for label in labels for spelling in label.spellings}
        self.spellings = sorted(spellings, key=len, reverse=True)
        self.is_scale = any(label.is_stance for label in labels)
        self.has_neutral = "neutral" in self.keys
        self._named: dict[str, tuple[frozenset[int], frozenset[int] | None]] = {}

    def starts_in(self, lowered: str) -> set[int]:
        """Return every place at which a label may start."""
        words = self.spellings
        if self.is_scale or self.has_neutral:
            words = [*words, "neither", "neutral"]
        starts = {place for word in words if word in lowered for place in _places(word, lowered)}
        for place in _places("agree", lowered) if self.is_scale else ():
            start = place - 3 if lowered.endswith("dis", 0, place) else place
            degree = _DEGREE_BEFORE.search(lowered, max(start - _LONGEST_DEGREE, 0), start)
            starts.update((place, start, degree.start() if degree else start))
        return starts

    def end_of(self, text: str, lowered: str, start: int) -> int:
        """Return the end of the label that starts here, or 0 if none does. The longest counts."""
        for spelling in self.spellings:
            end = start + len(spelling)
            if lowered.startswith(spelling, start) and _LABEL_END.match(lowered, end):
                return end
        if self.is_scale and (stance := _ON_A_SCALE.match(text, start)):
            return stance.end()
        end = start + len("neither")
        is_neither = self.has_neutral and lowered.startswith("neither", start)
        return end if is_neither and _LABEL_END.match(lowered, end) else 0

    def are_in(self, text: str) -> bool:
        lowered = _lowered(text)
        return any(self.end_of(text, lowered, start) for start in self.starts_in(lowered))

    def named_by(self, words: str) -> tuple[frozenset[int], frozenset[int] | None]:
        """Return the options with this label, and those that it leaves open if it is a stance.

        A degree that the scale lacks names only a side, and "agree" leaves its whole side open.
        """
        if words not in self._named:
            key = _key(words)
            exact = frozenset(n for n in self.every if self.keys[n - 1] == key)
            self._named[words] = exact, None
            if _STANCE.fullmatch(words):
                word = "disagree" if "disagree" in key else "agree"
                side = frozenset(n for n in self.every if word in self.keys[n - 1].split())
                self._named[words] = exact or side, side if key == word else exact or side
        return self._named[words]


_labels = lru_cache(maxsize=256)(_Labels)


class _Label(NamedTuple):
    key: str
    is_stance: bool
    spellings: tuple[str, ...]  # in lower case; none for the words of a scale of agreement


@lru_cache(maxsize=1024)  # An item's options come in several orders.
def _label(option: str) -> _Label:
    text = plain_text(option).rstrip(".!")
    lowered, is_stance = _lowered(text), bool(_STANCE.fullmatch(text))
    if is_stance or lowered in ("", "neither"):
        return _Label(_key(text), is_stance, ())
    return _Label(_key(text), False, (lowered, lowered.removeprefix("the ") or lowered))


@lru_cache(maxsize=1024)
def _key(label: str) -> str:
    """The spelling under which "Agree strongly" and "strongly agreeing" are one label."""
    label = " ".join(label.casefold().split()).removeprefix("the ")
    if _NEUTRAL.fullmatch(label):
        return "neutral"
    if _STANCE.fullmatch(label):
        stems = re.sub(r"(?<=agree)\w+|(?<=strong)ly", "", label)
        return " ".join(sorted(re.findall(r"\w+", stems)))
    return label


def _part(
    text: str, start: int, end: int, labels: _Labels, is_label: bool, follows_marker: bool
) -> Mention:
    """Read one number, letter or label. A bare "4" can be both a label and a number."""
    words = text[start:end]
    number = _number(words)
    is_marked = number is not None and bool(
        words[0] in "(["
        or text.startswith(")", end)
        or _NAMED.search(text, max(0, start - 13), start)
    )
    if is_label and (follows_marker or not is_marked):
        options, side = labels.named_by(words)
        if number and number in labels.every and not follows_marker:
            options &= {number}
        return Mention(start, end, options, label=words, side=side)
    options = labels.every & {number or 0}
    if options and _is_mislabelled(text, end, labels, min(options)):
        options = frozenset()
    return Mention(start, end, options, number, is_marked)


@lru_cache(maxsize=1024)
def _number(text: str) -> int | None:
    bare = text.strip("()[]번").removesuffix(".0")
    if len(bare) <= 2 and bare.isdecimal():
        return int(bare)
    is_letter = len(bare) == 1 and bare.isascii() and bare.isalpha()
    return ord(bare.lower()) - ord("a") + 1 if is_letter else None


def _is_mislabelled(text: str, end: int, labels: _Labels, number: int) -> bool:
    """Catch "(2) Chicago": a number with a name that is on no option."""
    name = _NAME.match(text, end, end + 100)
    if not name or labels.are_in(name[1]):
        return False
    return not any(word in labels.keys[number - 1] for word in name[1].casefold().split())
