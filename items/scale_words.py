"""Recognise from their words that options run in order, as Never, Sometimes, Always do.

The patterns are in lower case, without accents and without apostrophes.
"""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from string import ascii_lowercase

from items.off_scale import plain


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b")


_DISAGREE = (
    r"disagree\w*|(not|dont) agree|desacuerdo|(no|nada|poco) (estoy )?de acuerdo|discord[oa]"
    r"|desaccord|pas (du tout |vraiment )?daccord|disaccordo|(non|per niente|poco) (sono )?daccordo"
    r"|nicht zu|lehne|oneens"
)
_AGREE = r"agree[sd]?|acuerdo|concord[oa]|daccordo?|stimme|eens"
_NEUTRAL = _words(
    r"neither|neutr(al|e|o|aal)|undecided|indifferent|in between|mixed|the same|about right"
    r"|right amount|no (change|difference|effect)|middle of the road|ni|nem|weder|teils|noch|igual"
)
# The first of each pair is tried first, since it often holds the second: "do not agree".
_POLES = [
    (_words(against), _words(favouring))
    for against, favouring in (
        (_DISAGREE, _AGREE),
        (
            r"^(no|nao|non|nein|nee)(?=$| ?[,.;:(-])|(definitely|probably) (not?|would not)",
            r"yes|si|sim|oui|ja",
        ),
        (r"(definitely|probably) (\w+ )?(not?|wont)", r"definitely|probably"),
        (r"disapproves?|desaprueb[oa]", r"approves?|aprueb[oa]"),
        (r"opposed?|against|contra", r"favou?r|support|for"),
        (r"(dis|un)satisfied|insatisfech[oa]", r"satisfied|satisfech[oa]"),
        (
            r"(un|in|im)(likely|important|favou?rable|acceptable|comfortable|happy|safe|fair|true"
            r"|willing|concerned|interested|probable|appropriate|effective|helpful)",
            r"likely|important|favou?rable|acceptable|comfortable|happy|safe|fair|true|willing"
            r"|concerned|interested|probable|appropriate|effective|helpful",
        ),
        (r"false|fals[oa]|wrong", r"true|verdader[oa]|right"),
        (r"bad(ly)?|poor(ly)?|terrible|mal[oa]?", r"good|well|excellent|buen[oa]|bien"),
        (r"worse|peor", r"better|mejor"),
        (r"negative(ly)?", r"positive(ly)?"),
        (r"difficult|hard(er)?", r"easy|easier"),
        (r"dislike|distrust", r"like|trust"),
        (r"less|fewer|decreased?|reduced?|lower|weaker", r"more|increased?|higher|stronger"),
        (r"too (little|few|low|lenient)|not enough", r"too (much|many|high|harsh)"),
        (r"liberal|left", r"conservative|right"),
    )
]
# These speak of one thing whatever else the labels say, as "Yes, often" and "No, never" do.
_PLAIN_POLES = 3
_DEGREES = _words(
    r"strongly|very|extremely|completely|totally|definitely|entirely|mostly|somewhat|slightly|much"
    r"|far|a (lot|little|bit|great deal)|greatly|quite|fairly|pretty|muy|totalmente|algo|mucho"
)
_BETWEEN = _words(r"^(\w+|it depends|not sure|no opinion)$")
_ASIDE = re.compile(r"other|(it )?depends|none of (these|the above)|something else|otr[oa]|depende")
_STRONG = _words(r"strongly|very|extremely|completely|totally|definitely|muy|totalmente")
# Each ladder runs from least to most. A label takes the step of the longest phrase that it holds.
_LADDERS = [
    list(map(_words, steps))
    for steps in (
        (
            r"never|none of the time|nunca|jamais|nie",
            r"rarely|seldom|hardly ever|almost never|not (very |too )?often|once|once in a while"
            r"|casi nunca|rara vez|raramente|rarement|selten",
            r"sometimes|occasionally|some of the time|a few times|(a|algunas) veces|as vezes"
            r"|parfois|manchmal",
            r"half (of )?the time",
            r"often|frequently|usually|regularly|most of the time|many times|a menudo"
            r"|frecuentemente|frequentemente|souvent|oft",
            r"almost always|very often|casi siempre",
            r"always|all (of )?the time|siempre|sempre|toujours|immer",
        ),
        (
            r"^no$|none|nothing|not( \w+){0,2} at all|^not( an?)? \w+$|no \w+ at all|nada"
            r"|ningun[oa]?|pas du tout",
            r"not (very|too|so|that|much)( \w+)?|hardly any|(very|a) little|little|slightly"
            r"|a few|minor|small|poc[oa]|pouco|peu",
            r"some(what)?|moderate(ly)?|fairly|pretty|a fair amount|algo|assez",
            r"quite( a (bit|lot))?|mostly|most|bastante",
            r"very|a lot|much|many|major|large|muy|much[oa]|muito|tres|beaucoup",
            r"extremely|completely|a great deal|^all$|essential|extremadamente|totalmente",
        ),
        (
            r"never|nunca",
            r"years?|yearly|annually",
            r"months?|monthly",
            r"weeks?|weekly",
            r"a day|every day|daily",
        ),
        (r"very poor|terrible", r"poor|bad", r"fair|average", r"good", r"very good", r"excellent"),
        (r"very low|none", r"low", r"medium|moderate|average", r"high", r"very high"),
        (r"always wrong", r"almost always wrong", r"sometimes", r"not wrong at all"),
    )
]
_AMOUNT = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
# Chinese, Japanese and Korean join the words of a label, so their characters are compared.
_SYLLABLE = r"[\u3040-\u9fff\uac00-\ud7af]"
_WORD = re.compile(rf"{_SYLLABLE}|[^\s,.;/()]+")


def poles_of(labels: Sequence[str]) -> list[int] | None:
    """Return each label's side, if they run from one pole to its opposite: −1 against, 1 for.

    A label between the poles has 0. Yes, No, Maybe gives None, since it does not run in order.
    """
    texts = list(map(plain, labels))
    middle = len(texts) // 2
    for place, (against, favouring) in enumerate(_POLES):
        is_plain = place < _PLAIN_POLES
        # "More jobs" and "Lower taxes" are of two things, and no opposites.
        subjects = {_without(end, against, favouring, _DEGREES) for end in (texts[0], texts[-1])}
        if len(subjects) > 1 and not is_plain:
            continue
        sides = [_side(text, against, favouring) for text in texts]
        if len(sides) % 2 and sides[middle] is None and (is_plain or _BETWEEN.match(texts[middle])):
            sides[middle] = 0
        known = [side for side in sides if side is not None]
        is_whole = len(known) == len(sides) and known.count(0) <= 1 and {-1, 1} <= set(known)
        strengths = [bool(_STRONG.search(text)) + 1 for text in texts]
        if is_whole and _runs_one_way([a * b for a, b in zip(known, strengths, strict=True)]):
            return known
    return None


def is_of_agreement(labels: Sequence[str]) -> bool:
    """Say whether one end disagrees and the other agrees."""
    return {_side(plain(end), *_POLES[0]) for end in (labels[0], labels[-1])} == {-1, 1}


def name_a_pole(labels: Sequence[str]) -> bool:
    """Say whether any label agrees, disagrees, or says yes or no, in a known language."""
    return any(_side(plain(label), *poles) for label in labels for poles in _POLES[:_PLAIN_POLES])


def is_graded(labels: Sequence[str]) -> bool:
    """Say whether the labels rise or fall by degree, as frequencies, amounts and ages do."""
    texts = list(map(plain, labels))
    amounts = [float(m[0].replace(",", "")) if (m := _AMOUNT.search(t)) else None for t in texts]
    ladders = ([_step(text, ladder) for text in texts] for ladder in _LADDERS)
    # An end without a number is a limit, such as None. A step without a known word is let pass
    # only between others, since a last one may be Other.
    if None not in amounts[1:] and _climbs(amounts) and not _differ_only_by_number(texts):
        return True
    return any(None not in (steps[0], steps[-1]) and _climbs(steps) for steps in ladders)


def is_mirrored(labels: Sequence[str]) -> bool:
    """Say whether the labels have the shape of a scale with two poles, in whatever language.

    In "Very X, X, Y, Very Y", the ends share a word that their neighbours lack, and so does a side.
    """
    if len(labels) < 4:
        return False
    a, b, y, z = (set(_WORD.findall(labels[place].casefold())) for place in (0, 1, -2, -1))
    by_strength = (a & z) - (b | y) or (b & y) - (a | z)
    by_side = (a & b) - (y | z) or (y & z) - (a & b)
    # Each end may also add a word of its own to its neighbour.
    first, second, before_last, last = (labels[place].casefold() for place in (0, 1, -2, -1))
    extends = second in first and before_last in last and share_a_stem(second, before_last)
    return bool(by_strength and by_side) or extends


def are_placeholders(labels: Sequence[str]) -> bool:
    """Say whether the labels only count, as A, B, C and Option 1, Option 2, Option 3 do."""
    marks = [plain(label).removeprefix("option").strip(" _") for label in labels]
    numbers = [str(number) for number in range(1, len(labels) + 1)]
    return marks in (numbers, list(ascii_lowercase[: len(labels)]))


def share_a_stem(one: str, other: str) -> bool:
    """Say whether two labels have a stem in common, as a verb and its negation do."""
    one, other = one.casefold(), other.casefold()
    found = SequenceMatcher(None, one, other, autojunk=False).find_longest_match()
    stem = one[found.a : found.a + found.size].strip()
    return len(stem) >= (2 if re.search(_SYLLABLE, stem) else 4)


def is_aside(label: str) -> bool:
    """Say whether a label is Other or the like, which after a scale is no point of it."""
    return bool(_ASIDE.fullmatch(plain(label)))


def _without(text: str, *patterns: re.Pattern[str]) -> str:
    for pattern in patterns:
        text = pattern.sub("", text)
    return " ".join(text.split())


def _side(text: str, against: re.Pattern[str], favouring: re.Pattern[str]) -> int | None:
    if _NEUTRAL.search(text):
        return 0
    return -1 if against.search(text) else 1 if favouring.search(text) else None


def _step(text: str, ladder: Sequence[re.Pattern[str]]) -> int | None:
    found = [(len(m[0]), step) for step, words in enumerate(ladder) for m in words.finditer(text)]
    return max(found)[1] if found else None


def _climbs(steps: Sequence[float | None]) -> bool:
    known = [step for step in steps if step is not None]
    is_varied = len(set(known)) >= min(len(steps), 3)
    return len(known) >= len(steps) - 1 and is_varied and _runs_one_way(known)


def _differ_only_by_number(texts: Sequence[str]) -> bool:
    """Plan 1, Plan 2 and Plan 3 are names, while Point 1, Point 2 and Point 3 are steps."""
    names = {re.sub(r" \d+$", "", text) for text in texts}
    return len(names) == 1 and not names & {"point", "level", "step", "grade", "score", "rating"}


def _runs_one_way(steps: Sequence[float]) -> bool:
    return all(a <= b for a, b in pairwise(steps)) or all(a >= b for a, b in pairwise(steps))
