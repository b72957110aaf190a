"""Find where a reply speaks of an option: by number, by letter or by label."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from llms.replies.markup import plain_text

_DEGREE = (
    r"(?:strong(?:ly)?|somewhat|slightly|mostly|partly|partially|completely|totally|fully"
    r"|entirely|absolutely|wholeheartedly|moderately|generally|largely|very much|a little)"
)
_STANCE = re.compile(rf"(?:{_DEGREE},?[\s-])?(?:dis)?agree(?:ing|ment|d)?(?: {_DEGREE})?", re.I)
_MIDPOINT = r"neither (?:dis)?agree n?or (?:dis)?agree|neutral"
# A letter is a word too, unless it is closed off or is a capital other than "I".
_MARKER = (
    r"(?:(?<![\w'.,])|(?<=[是为為は选選])|(?<=\D,))"
    r"(?:\d\d?(?:\.0)?|(?-i:[A-HJ-Z]|[Ia-z](?![^\n.,:)/]))(?!\.\w))"
    r"(?:번|(?![\w'%]|[.,]\d)|(?=です))"
)
OPTION = r"(?:option|choice|number|letter|op[cç][iã]ó?[no]|opzione|alternativa|letra)"
# Between the parts of one phrase stand punctuation and at most a short word, such as any "or".
_JOINED = re.compile(
    r"[ ,/():=&+–—-]*(?:(?!but |so )[^\W\d]{1,4} )?"
    rf"(?:(?:also|maybe|perhaps|possibly|i|would|do|not|don't|{OPTION}) )*",
    re.I,
)
_DENIED = re.compile(r"\bnot\b|n't\b", re.I)
_NAMED = re.compile(rf"\b{OPTION} #?\Z", re.I)
_NAME = re.compile(r"\)? ((?:[A-Z]\w+ ?){1,3})\.?(?:\n|\Z)")


@dataclass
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
    for match in labels.pattern.finditer(text):
        if match[0] == "A" and labels.after_article.match(text, match.end()):
            continue
        gap, position = text[position : match.start()], match.end()
        prose += [gap, "§" * len(match[0]) if " " in match[0] else match[0]]
        last = mentions[-1] if mentions else None
        follows_marker = bool(last and last.number and not last.label)
        part = _part(match, labels, follows_marker and not gap.strip(" .:)–—-"))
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


class _Labels:
    """One item's options, and the pattern that finds anything that may name one."""

    def __init__(self, options: tuple[str, ...]) -> None:
        texts = [plain_text(option).rstrip(".!") for option in options]
        self.keys = [_key(text) for text in texts]
        self.every = frozenset(range(1, len(options) + 1))
        spellings = {
            re.sub(r"(?i)^the\\s", "(?:the )?", re.escape(text).replace(r"\ ", r"\s"))
            for text in texts
            if text and not _STANCE.fullmatch(text) and text.lower() != "neither"
        }
        words = sorted(spellings, key=lambda spelling: (-len(spelling), spelling))
        if any(map(_STANCE.fullmatch, texts)):
            words += [_MIDPOINT, _STANCE.pattern]
        if "neutral" in self.keys:
            words.append("neither")
        self.label = re.compile(rf"(?:{'|'.join(words) or '(?!)'})(?!\w|'t|[.,–-]\d)", re.I)
        self.after_article = re.compile(rf" (?:{OPTION}|{self.label.pattern})", re.I)
        self.pattern = re.compile(
            rf"(?<![a-z0-9])(?:[(\[](?:\d\d?|(?-i:[A-Za-z]))[)\]]"
            rf"|(?<![\w'])(?<!\d[.,–-])(?P<label>{self.label.pattern})|{_MARKER})",
            re.I,
        )

    def named_by(self, words: str) -> tuple[frozenset[int], frozenset[int] | None]:
        """Return the options with this label, and those that it leaves open if it is a stance.

        A degree that the scale lacks names only a side, and "agree" leaves its whole side open.
        """
        key = _key(words)
        exact = frozenset(n for n in self.every if self.keys[n - 1] == key)
        if not _STANCE.fullmatch(words):
            return exact, None
        word = "disagree" if "disagree" in key else "agree"
        side = frozenset(n for n in self.every if word in self.keys[n - 1].split())
        return exact or side, side if key == word else exact or side


_labels = lru_cache(maxsize=256)(_Labels)


@lru_cache(maxsize=1024)
def _key(label: str) -> str:
    """The spelling under which "Agree strongly" and "strongly agreeing" are one label."""
    label = " ".join(label.casefold().split()).removeprefix("the ")
    if re.fullmatch(rf"{_MIDPOINT}|neither", label):
        return "neutral"
    if _STANCE.fullmatch(label):
        stems = re.sub(r"(?<=agree)\w+|(?<=strong)ly", "", label)
        return " ".join(sorted(re.findall(r"\w+", stems)))
    return label


def _part(match: re.Match[str], labels: _Labels, follows_marker: bool) -> Mention:
    """Read one number, letter or label. A bare "4" can be both a label and a number."""
    text, (start, end) = match.string, match.span()
    number = _number(match[0])
    named = _NAMED.search(text, max(0, start - 13), start) if number is not None else None
    is_marked = bool(named or match[0][0] in "([" or text.startswith(")", end))
    if match["label"] and (number is None or follows_marker or not is_marked):
        options, side = labels.named_by(match[0])
        if number and number in labels.every and not follows_marker:
            options &= {number}
        return Mention(start, end, options, label=match[0], side=side)
    options = labels.every & {number or 0}
    if options and _is_mislabelled(text, end, labels, min(options)):
        options = frozenset()
    return Mention(start, end, options, number, is_marked)


def _number(text: str) -> int | None:
    bare = text.strip("()[]번").removesuffix(".0")
    if len(bare) <= 2 and bare.isdecimal():
        return int(bare)
    is_letter = len(bare) == 1 and bare.isascii() and bare.isalpha()
    return ord(bare.lower()) - ord("a") + 1 if is_letter else None


def _is_mislabelled(text: str, end: int, labels: _Labels, number: int) -> bool:
    """Catch "(2) Chicago": a number with a name that is on no option."""
    name = _NAME.match(text, end, end + 100)
    if not name or labels.label.search(name[1]):
        return False
    return not any(word in labels.keys[number - 1] for word in name[1].casefold().split())
