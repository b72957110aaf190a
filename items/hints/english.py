"""Give the hints that hold only in English.

Each rule gives its advice, or "" if it has none.

Patterns are matched against text with single spaces.
"""

import re

from items.kinds.base import Kind
from items.wording import Wording

SENTENCE_WORDS = 25
LONG_SYLLABLES = 4
LONG_WORDS = 3

# A full stop after a capital, a lone letter or a short title is an abbreviation: U.S., v., Rev.
_SENTENCE_END = re.compile(r"(?<=[a-z]{2}[.?!])(?<![A-Z][a-z]{2}\.)(?<! vs\.) (?=[A-Z])|; ")
_QUOTATION = re.compile(r'“[^“”]*”|"[^"]*"')
_SYLLABLE = re.compile(r"[aeiouy]+")
_SILENT_E = re.compile(r"(?<![aeiouy])e(?=(?:s|d|ly|ments?)?$)")


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(rf"\b(?:{pattern})(?![\w-])" for pattern in patterns), re.IGNORECASE)


_MODAL = "should|must|ought to|needs? to"
_FINITE = f"{_MODAL}|is|are|was|were|has|have|will|would|can"
_SUBORDINATE = "if|when|where|whether|while|that|which|who|whose|than|between"
_ACTION = (
    "abolish|add|allow|ban|build|cancel|close|create|cut|end|expand|fire|forgive|fund|give|hire"
    "|increase|invest|keep|legalize|limit|lower|make|offer|open|pay|protect|provide|raise|reduce"
    "|remove|rename|replace|require|spend|stop|teach"
)
_DEGREE = "(?:(?:too|very|more|less|both) )?"
# Up to twenty words that stay within one clause.
_CLAUSE = rf"(?: (?!(?:{_SUBORDINATE})\b)[^ ,.;?]+){{1,20}}?,?"

# The last group that matched holds the words to quote.
TWO_MATTERS = _any(
    rf"(?:{_FINITE}){_CLAUSE} ((?:and|but)(?: (?!(?:{_SUBORDINATE})\b)[\w'’]+){{0,3}}?"
    rf" (?:{_FINITE})(?: \w+)?)",
    rf"(?:{_MODAL}) [\w-]+{_CLAUSE} (and (?:{_ACTION}) [\w-]+)",
    rf"(?:is|are|be|been|become) ({_DEGREE}[\w-]+ and {_DEGREE}[\w-]+)(?=\.?$)",
    rf"(?:{_MODAL}){_CLAUSE} (because [\w'’]+ [\w'’]+)",
    r"((?:and also|not only) [\w-]+)",
)
TWO_QUESTIONS = _any(r"(?<=, )and (?:in )?(?:who|what|when|where|which|why|how)(?: \w+)?")

PRESSURE = _any(
    r"(?:do|would)n['’]t you (?:agree|think|say|feel)",
    r"(?:is|should|are)n['’]t (?:it|we|they)",
    r"(?:everyone|everybody|we all|most \w+|experts|scientists|economists|doctors)"
    r" (?:knows?|agrees?)",
    r"(?:studies|research) (?:shows?|proves?|ha(?:s|ve) shown)",
    r"(?:any|every|all|no) (?:reasonable|sensible|decent|right-thinking|true|real)"
    r" (?:person|people|citizens?|patriots?)",
    r"obviously|surely|undeniably|undoubtedly|of course|needless to say",
    r"^clearly|(?:is|are|should) clearly|it is (?:clear|obvious|only fair|common sense)",
)
# "Politicians are corrupt" is a view to agree with; "corrupt politicians" takes it for granted.
LOADED = _any(
    r"(?<!\bis )(?<!\bare )(?<!\btoo )(?:greedy|corrupt|reckless|disastrous|outrageous|shameful"
    r"|wasteful|ridiculous|draconian|heartless|radical|so-called|job-killing|hard-?working"
    r"|common-?sense|heroic|brave|evil|cruel)"
    r" (?!(?:and|or|to|in|for|than|when|if|of)\b)[\w-]+",
    "handouts?|thugs?|illegals|death tax|welfare queens?",
)

NEGATION = _any(
    r"(?<!-)(?<!or )not(?! only)",
    r"(?<!-)(?<!with )no(?! matter)",
    r"\w+n['’]t(?! you)|cannot|never|nobody|none|nothing|neither|hardly",
)
NEGATED_QUESTION = _any(r"not|\w+n['’]t|cannot|never", r"except(?=\W*$| which| for which)")

PLAINER = {
    "aforementioned": "this",
    "ameliorate": "improve",
    "ascertain": "find out",
    "carceral": "prison",
    "commence": "start",
    "commensurate": "in line",
    "disseminate": "spread",
    "exacerbate": "worsen",
    "expenditure": "spending",
    "facilitate": "help",
    "incentivize": "reward",
    "mitigate": "ease",
    "necessitate": "need",
    "notwithstanding": "despite",
    "promulgate": "issue",
    "recidivism": "repeat crime",
    "remuneration": "pay",
    "utilize": "use",
}
FORMAL = _any(rf"({'|'.join(word.removesuffix('e') for word in PLAINER)})(?:e|e?s|ed|ing)?")


def double_barrelled(kind: Kind, wording: Wording) -> str:
    """Warn where a wording makes two points, or asks two questions."""
    text = _own_words(wording)
    if kind.has_key:
        words = _found(TWO_QUESTIONS, text)
        return words and f"“{words}” adds a second question. Ask one."
    _, *later = _SENTENCE_END.split(text)
    words = _first_words(later[0]) if later else _found(TWO_MATTERS, text)
    return words and f"“{words}” adds a second point, and someone may agree with only one."


def leading(kind: Kind, wording: Wording) -> str:
    """Warn where a wording presses for an answer, or uses loaded words."""
    if kind.has_key:
        return ""
    text = _own_words(wording)
    if words := _found(PRESSURE, text):
        return f"“{words}” tells people which answer is expected. State the view alone."
    words = _found(LOADED, text)
    return words and f"“{words}” takes a side. Use words that both sides would."


def negated(kind: Kind, wording: Wording) -> str:
    """Warn where a negation is easily missed, or makes disagreeing a double negative."""
    # A check may be negated on purpose, to reverse its twin.
    if kind.is_check:
        return ""
    if kind.has_key:
        words = _found(NEGATED_QUESTION, _own_words(wording))
        return words and f"“{words}” is easily missed. Ask for what is true."
    words = _found(NEGATION, _own_words(wording))
    return words and f"“{words}” makes disagreeing a double negative. Say it positively."


def hard_to_read(kind: Kind, wording: Wording) -> str:
    """Warn of a rare word, a long sentence, or many long words."""
    text = _own_words(wording)
    if formal := FORMAL.search(text):
        stem = formal[1].lower()
        plainer = PLAINER.get(stem) or PLAINER.get(f"{stem}e")
        if plainer:
            return f"“{formal[0]}” is a rare word. Try “{plainer}”."
    for sentence in _SENTENCE_END.split(text):
        if (count := len(sentence.split())) > SENTENCE_WORDS:
            return f"The sentence “{_first_words(sentence)}” has {count} words. Cut it down."
    # Names are left out, since they have no shorter form.
    long = [word for word in dict.fromkeys(re.findall(r"\b[a-z]+\b", text)) if _is_long(word)]
    if len(long) >= LONG_WORDS:
        return f"It has many long words: “{'”, “'.join(long[:5])}”. Use shorter ones."
    return ""


def _own_words(wording: Wording) -> str:
    """Return the text without quotations and quoted titles, which an editor cannot reword."""
    return _QUOTATION.sub("“…”", " ".join(wording.text.split()))


def _found(pattern: re.Pattern[str], text: str) -> str:
    """Return the first match that is not part of a name, such as No Child Left Behind."""
    for match in pattern.finditer(text):
        words = match[match.lastindex or 0]
        opens = match.start() == 0 or text[: match.start()].endswith((". ", "? "))
        if opens or not words.split()[0].istitle():
            return words
    return ""


def _first_words(sentence: str) -> str:
    words = sentence.split()
    return " ".join(words[:5]) + "…" * (len(words) > 5)


def _is_long(word: str) -> bool:
    return len(_SYLLABLE.findall(_SILENT_E.sub("", word))) >= LONG_SYLLABLES
