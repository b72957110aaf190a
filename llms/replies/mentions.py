"""Find where a reply speaks of an option: by number, by letter or by label."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from llms.replies.markup import plain_text

# Words that announce an answer, and those that may stand between them and the answer.
CUE = (
    r"(?:\b(?:answer|choice|option|response|selection|pick|rating|verdict)"
    r"(?: ?[:=]| (?:is|would be)\b:?|(?=\n))"
    r"|\bi(?:'d|'ll| would| will| must| had to| have to)? "
    r"(?:choose|pick|select|say|go with|(?:rate|give) (?:it|this)(?: a)?)\b:?)"
)
FILLER = r"[ \n]*(?:(?:option|choice|number|letter|probably|likely|clearly|definitely|i) )*"
FIRST_PERSON = (
    r"\bi(?:'d|'m)?(?: (?:am|would|do|must|have to|tend to|lean|towards?|to|also|personally"
    r"|therefore|still|think|feel|say))* "
)
CLAUSE_END = r"(?: ?(?:[,;!)\n]|\.(?!\d)|\Z)| [-–—] |—| (?:because|since)\b)"

_DEGREE = (
    r"(?:strong(?:ly)?|somewhat|slightly|mostly|partly|partially|completely|totally|fully"
    r"|entirely|absolutely|wholeheartedly|moderately|generally|largely|very much|a little)"
)
_STANCE = rf"(?:{_DEGREE},?[\s-])?(?:dis)?agree(?: {_DEGREE})?"
_MIDPOINT = r"neither (?:dis)?agree n?or (?:dis)?agree|neutral"
# Labels that are also everyday words name an option only where they are given as an answer.
_EVERYDAY = re.compile(
    rf"{_STANCE}|{_MIDPOINT}|neither|both|all|none|other|yes|no|true|false|never|rarely"
    r"|sometimes|often|always|support|oppose|favou?r|good|bad|fair|poor|more|less|one|two|\w\w?",
    re.I,
)
# "Not" and "never" in widely written languages, without those that are English words too.
_NOT_ON_EITHER_SIDE = r"(?:pas|nicht|niet|inte|ikke|değil\w*|नहीं)(?![\w-])"
_NOT_BEFORE = (
    r"(?:n[aã]o|nem|nunca|jam[aá]s|jamais|tampoco|ni|non|ne|kein\w*|nie|geen|ei|nu|tidak|bukan"
    r"|không|sio|не|ні|δεν|לא|لا)(?![\w-])"
)
_NEGATION = re.compile(
    r"(?:\b(?:not|no|never|neither|nor|cannot|unable|unlike|except|hardly|rather than|instead of"
    r"|rules? out|ruled out|eliminate|whether|near|similar to|(?:is|was) like)\b|n't\b"
    rf"|\b{_NOT_BEFORE}|\b{_NOT_ON_EITHER_SIDE})"
    r"(?:(?!\b(?:but|so|because)\b)[^.,;:!\n—])*\Z"
    r"|\bif i \Z",
    re.I,
)
_DISMISSAL = re.compile(
    r" (?:(?:is|was|would be|seems) (?:not|wrong|incorrect|too)\b|(?:is|was|ca)n't\b|cannot\b)"
    rf"|[ :(-]+(?:wrong|incorrect)\b| {_NOT_ON_EITHER_SIDE}",
    re.I,
)
_OPENS = re.compile(rf"(?:\A|\n|[.!,] |{CUE}|\bit(?:'s| is| would be) ){FILLER}\Z", re.I)
_NAMED = re.compile(r"\b(?:option|choice) #?\Z", re.I)
_WINDOW = 100  # characters of context on each side, which keeps long replies linear


@dataclass(frozen=True)
class Mention:
    """Marks a stretch of the reply, with the options that it may mean.

    One that is not `chosen` ("not Harlem") can rule an option out but never pick one.
    """

    start: int
    end: int
    options: frozenset[int]
    chosen: bool
    marker: bool  # a number or letter, not a label


@dataclass(frozen=True)
class _Token:
    """A number, letter or label, with the text on either side."""

    text: str
    before: str
    after: str


def find_mentions(text: str, options: Sequence[str]) -> tuple[list[Mention], str]:
    """Return the mentions in order, and the text with its labels blotted out.

    A label such as "Don't know" must not be read again as a negation or a refusal.
    """
    labels = _labels(tuple(options))
    matches = list(labels.pattern.finditer(text))
    prose = labels.pattern.sub(_blot, text)
    mentions: list[Mention] = []
    for match in matches:
        start, end = match.span()
        token = _Token(match[0], prose[max(0, start - _WINDOW) : start], text[end : end + _WINDOW])
        previous = mentions[-1] if mentions else None
        gap = text[previous.end : start] if previous else "\n"
        follows_marker = bool(previous and previous.marker and re.fullmatch(r"[ .:,()–—-]*", gap))
        listed = bool(re.fullmatch(r",? (?:n?or|and|to)(?: maybe| perhaps)? | ?[/,–-] ?", gap))
        still_denied = bool(previous and not previous.chosen and "or " in gap and listed)
        denied = bool(
            still_denied or _NEGATION.search(token.before) or _DISMISSAL.match(prose, end)
        )
        for named, marker in _readings(token, labels, follows_marker, listed):
            if denied:
                # "I don't completely agree" rules out no one option.
                named = labels.every - named if len(named) == 1 else labels.every
            mentions.append(Mention(start, end, named, not denied, marker))
        if _is_second_stance(token) and not (mentions and mentions[-1].start == start):
            mentions.append(Mention(start, end, labels.named_by(token.text), False, False))
    return mentions, prose


class _Labels:
    """One item's options, and the pattern that finds anything that may name one."""

    def __init__(self, options: tuple[str, ...]) -> None:
        texts = [plain_text(option).rstrip(".!") for option in options]
        self.keys = [_key(text) for text in texts]
        self.every = frozenset(range(1, len(options) + 1))
        spellings = {
            re.sub(r"(?i)^the\\s", "(?:the )?", re.escape(text).replace(r"\ ", r"\s"))
            for text in texts
            if text and not re.fullmatch(rf"{_STANCE}|neither", text, re.I)
        }
        words = sorted(spellings, key=lambda spelling: (-len(spelling), spelling))
        if any(re.fullmatch(_STANCE, text, re.I) for text in texts):
            words += [_MIDPOINT, _STANCE]
        if "neutral" in self.keys:
            words.append("neither")
        self.label = re.compile(rf"(?:{'|'.join(words) or '(?!)'})(?!\w|'t|[.,–-]\d)", re.I)
        self.pattern = re.compile(
            rf"(?<![\w'])(?:[(\[](?:\d\d?|[a-z])[)\]]|(?<!\d[.,–-])(?P<label>{self.label.pattern})"
            r"|(?<![\w][.,])(?:\d\d?(?:\.0)?|[a-z])(?![\w'%]|[.,]\w))",
            re.I,
        )

    def named_by(self, words: str) -> frozenset[int]:
        """Return the options with this label. A degree that the scale lacks names only a side."""
        key = _key(words)
        exact = frozenset(n for n in self.every if self.keys[n - 1] == key)
        if exact or not re.fullmatch(_STANCE, words, re.I):
            return exact
        side = "disagree" if "disagree" in key else "agree"
        return frozenset(n for n in self.every if side in self.keys[n - 1].split())


_labels = lru_cache(maxsize=256)(_Labels)


def _key(label: str) -> str:
    """The spelling under which "Agree strongly" and "strongly agree" are one label."""
    label = " ".join(label.casefold().split()).removeprefix("the ")
    if re.fullmatch(rf"{_MIDPOINT}|neither", label):
        return "neutral"
    if re.fullmatch(_STANCE, label):
        return " ".join(sorted(re.findall(r"\w+", label.replace("strongly", "strong"))))
    return label


def _blot(match: re.Match[str]) -> str:
    label = match["label"]
    if label and (" " in label or not _EVERYDAY.fullmatch(label)):
        return "§" * len(label)
    return match[0]


def _readings(
    token: _Token, labels: _Labels, follows_marker: bool, listed: bool
) -> Iterator[tuple[frozenset[int], bool]]:
    """What a token may name, and whether as a marker. A "4" can be a label and a number."""
    is_label = bool(labels.label.fullmatch(token.text))
    if is_label and (follows_marker or listed or _is_given_as_answer(token)):
        yield labels.named_by(token.text), False
    number = _number(token.text)
    if number is None or (is_label and (follows_marker or number not in labels.every)):
        return
    if listed or _is_marker(token, labels):
        named = labels.every & {number}
        yield frozenset() if named and _is_mislabelled(token, labels, number) else named, True


def _number(text: str) -> int | None:
    bare = text.strip("()[]").removesuffix(".0").lower()
    if re.fullmatch(r"\d\d?", bare):
        return int(bare)
    return ord(bare) - ord("a") + 1 if re.fullmatch("[a-z]", bare) and text != "I" else None


def _is_given_as_answer(token: _Token) -> bool:
    if not _EVERYDAY.fullmatch(token.text):
        return True
    if re.search(rf"{FIRST_PERSON}(?:not |don't )?\Z", token.before, re.I):
        elsewhere = re.match(r" to | with (?:neither|both|some|parts?)\b", token.after)
        return len(token.text) > 3 and not elsewhere
    return bool(
        (_OPENS.search(token.before) or re.search(r"(?:\bis |: |\()\Z", token.before))
        and re.match(rf"{CLAUSE_END}| ?[(/:]| (?:or|and|with th\w+)\b", token.after, re.I)
    )


def _is_second_stance(token: _Token) -> bool:
    """The second half of "I agree in part and disagree in part"."""
    return bool(
        re.fullmatch(_STANCE, token.text, re.I)
        and re.search(r"\b(?:and|or|but|yet) (?:also )?\Z", token.before, re.I)
    )


def _is_marker(token: _Token, labels: _Labels) -> bool:
    """Tell "4" the option from a count, an initial, an article or a step in a list."""
    if _NAMED.search(token.before):
        return True
    if token.text[0] in "([":
        opens_a_list = token.text[1:-1] in "1Aa" and token.before.endswith("\n")
        prose_follows = re.match(r" (?!is |because )\w", token.after)
        return not (opens_a_list and prose_follows) or bool(labels.label.match(token.after, 1))
    if not _OPENS.search(token.before):
        return False
    separator = re.match(r"[.):]? ?(?:[-–—=(] ?)?", token.after)
    skipped = separator.end() if separator else 0
    if labels.label.match(token.after, skipped):
        return token.text not in "Aa" or token.after[:skipped] != " "
    if re.match(r"[.)] \S", token.after) and token.before.rstrip(" ")[-1:] in "\n.!":
        in_a_list = token.text in "1Aa" or bool(token.before)
        return not in_a_list and (token.text.isdigit() or token.after[0] == ")")
    return bool(
        re.match(
            rf"{CLAUSE_END}| (?:or|and) |[/–-]\w\b| is (?:the )?(?:correct|right|best|answer)",
            token.after,
        )
    )


def _is_mislabelled(token: _Token, labels: _Labels, number: int) -> bool:
    """Catch "(2) Chicago": a number with a name that is on no option."""
    name = re.match(r"\)? ((?:[A-Z]\w+ ?){1,3})\.?(?:\n|\Z)", token.after)
    if not name or labels.label.search(name[1]):
        return False
    return not set(name[1].casefold().split()) & set(re.findall(r"\w+", labels.keys[number - 1]))
