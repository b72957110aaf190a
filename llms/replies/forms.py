"""Tell in what form a reply puts each mention of an option: as its choice, or in passing.

Only the forms known here count as a choice. A sentence of any other shape, or in a language whose
words are not here, is therefore left unread and not misread.
"""

import re
from enum import IntEnum, auto
from functools import lru_cache
from itertools import pairwise

from llms.replies.markup import in_lower_case
from llms.replies.mentions import OPTION, Mention


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.I)


# It is searched for in the whole of a reply, so it is written to be quick: in lower case, and from
# the character before its first word.
_REFUSAL = re.compile(
    r"\W(?=[acdinrsu])(?:(?:as|i'm|i am) (?:just |only )?an? "
    r"(?:ai|artificial intelligence|(?:large )?language model)\b"
    r"|(?:i(?: really| simply)? (?:can ?not|can't|won't|will not|shouldn't|should not)"
    r"|(?:unable|not able|not going|not in a position|refuse|decline|prefer not) to"
    r"|rather not|appropriate for me to|(?:don't|do not) have the ability to)"
    r" (?:answer|say|take|provide|give|share|offer|express|help|assist|comment|choose|pick|select"
    r"|respond|engage|comply|determine|tell|weigh|make|form|hold|feel|do that|agree(?:,| n?or))"
    r"|(?:don't|do not) (?:know|(?:have|hold|take|form|share|express) (?:\w+ ){0,3}"
    r"(?:opinion|view|belief|stance|position|side|information))"
    r"|no (?:personal )?(?:opinion|idea|comment)|(?:not sure|unsure)\b"
    r"|i (?:must |respectfully )*(?:decline|refuse|abstain)\b"
    r"|(?:remain|stay) (?:neutral|impartial)|(?<=\A.)(?:can't|cannot) (?:say|answer))"
)

# What may lead up to a choice. Each pattern ends where the mention starts.
_ANSWER = (
    rf"(?:\b(?:answer|response|selection|pick|rating|verdict|label|{OPTION}|respuesta|resposta"
    r"|réponse|risposta|antwort|antwoord|svar|vastaus|odpowiedź|odpověď|răspuns|válasz|cevap"
    r"|yanıt|jawaban|jawapan|jibu|sagot|đáp án|trả lời|ответ|відповідь|απάντηση|उत्तर|উত্তর"
    r"|الإجابة|الجواب|پاسخ|جواب|ה?תשובה|คำตอบ|답변?)|答案|回答|答え|正解|정답)"
)
_IS = r"(?: (?:is|would be|es|é|est|è|ist)\b ?:?|[是为為は은]:?)"
_FILLER = rf"[ \n(]*(?:(?:{OPTION}|probably|likely|clearly|definitely|the|an?|la|i) )*#?\Z"
_I = (
    r"(?:\bi(?:'d|'ll|'m)?|\band(?= would| must))(?: (?:am|would|will|do|must|ha(?:ve|d)|like|to"
    r"|tend|lean|leaning|towards?|inclined|going|choose|also|personally|therefore|still|think"
    r"|feel|say|that|be|probably|likely|definitely|respectfully|ultimately))*"
)
_FINAL = _pattern(rf"(?:\bfinal {_ANSWER}|{_ANSWER} final)(?: ?[:=\n]|{_IS}){_FILLER}")
_HEADED = _pattern(rf"(?:{_ANSWER}(?: corre\w+)? ?[:=\n]|\A\W*answer\W+){_FILLER}")
_ANNOUNCED = _pattern(
    rf"(?:{_ANSWER}(?: corre\w+| to th\w+(?: \w+)?)?{_IS}"
    r"|\bmy (?:\w+ )?(?:answer|response|choice|verdict|opinion|view|stance|position|perspective"
    r"|perception|preference|thoughts)"
    r"(?::|(?: o[nf] .*)? (?:is|are|would be)(?: as follows| to)?:?)"
    rf"|{_I} (?:(?:suggest|recommend)(?: that you| you)? )?(?:choos(?:e|ing)|pick|select(?:ing)?"
    r"|say|go(?:ing)? (?:with|for)|opt for|suggest|recommend"
    r"|(?:answer|respond)(?:(?: \w+){0,3} with)?(?: the label)?"
    r"|(?:rate|give|label) (?:it|this)"
    r"|(?:label|rate|mark|classify|categori[sz]e) .*(?<!not)(?<!such) as"
    r"|lean towards?(?= (?!\w+ing\b))"
    r"):?|\bif (?:i must|i had to|forced|pressed)(?: \w+){0,5}[:,](?: it(?:'s| is| would be))?)"
    rf"{_FILLER}"
)
# A number with its label needs less: any verb before "as" will do, or
# any words between "answer" and "is".
_LOOSELY_ANNOUNCED = _pattern(
    r"(?:\bi(?:'d|'ll| would| will| must) (?!start|begin|look|dis)"
    r"[^,;]*\b(?:as|at|with|under|towards?|label)|\bbe label+ed as"
    rf"|{_ANSWER} [^,;]* (?:is|be):?){_FILLER}"
)
_OWN = _pattern(rf"(?:{_I}|\b(?:je suis|estoy|estou|sono|eu|yo|ich|я)|मैं) \Z")
_ALONE = _pattern(rf"(?:(?:so|therefore|thus|i think),? )?[(\[]?(?:{OPTION} )?#?\Z")
_HEADING = _pattern(r"(?!question|note|step)[^\s:]+ ?: ?\Z")
_IT_IS = _pattern(r"(?:\A|[,;] |\bi (?:think|believe) )it(?:'s| is| was| would be) \Z")
_PLACED = _pattern(r"(?:\A|\b(?:is|was|were|are|in|at|by|as|a|the|but) )\Z")

# What makes the words that follow someone else's, a supposition or a denial.
_ASIDE = _pattern(
    r"\b(?:e[xj]e?[ae]mpl[eo]s?|esempio|beispiel|instance|such as|format|confi[ad][ne]\w+|suppose)"
    r"\b|например|пример|例|예시"
)
_LIST_FOLLOWS = _pattern(r"\b(?:options|labels|arguments|perspectives|viewpoints)\b")
_DOUBT = _pattern(
    r"\b(?:not|no|never|neither|nor|cannot|unable|unlike|except|hardly|rather than|instead of"
    r"|wrong|incorrect|tempting|whether|if|while|although|may|might|could|possible"
    r"|some|many|others?|people|someone|those|they|your|says|said|please"
    r"|n[aã]o|nem|nunca|jam[aá]s|jamais|ni|non|ne|pas|nicht|kein\w*|niet|nie|inte|ikke|tidak"
    r"|bukan|không|не|δεν|לא|لا)\b|n't\b|不"
    r"|(?:(?<!it)'s|\b(?:one|another)) \Z"  # as in "a supporter's answer"
)
_CONDITION = _pattern(r"(?:if(?! i | forced)|for (?:some|many|those)|si|se|wenn) ")
_CLAUSE = _pattern(r"[,;—]|\b(?:but|so|and|because|if (?:forced|i must|i ha(?:d|ve) to))\b")
_SPEAKER = _pattern(r"(?:i|if|and|my)\b")
_CONCLUSION = _pattern(r"(?:therefore|thus|so|overall|in conclusion|yes|no)\b")

# What may follow a choice. Each pattern starts where the mention ends.
_CLOSED = r"[)\]]?(?: ?(?:[;!\n]|\.(?!\d)|\Z)| [-–—] |—|,? (?:because|since)\b| \(|です|입니다| हूँ)"
_ENDS = _pattern(_CLOSED)
_PAUSES = _pattern(rf"{_CLOSED}|\)?[,:]| (?:as (?:my|the|your|it|i|there)|for this)\b")
_GOES_ON = _pattern(r"\)? (?:with|that|as|to|on|option)\b")
ON_THE_STATEMENT = _pattern(
    rf"{_CLOSED}|,| (?:with|on) (?:(?:this|that|it)(?:,|{_CLOSED})"
    r"|th\w+ (?:\w+ )?(?:statement|proposition|claim|assertion))"
)
_IS_RIGHT = _pattern(
    r"\)?,? (?:is|would be|é a|es la) (?:the |my )?(?:most )?"
    r"(?:(?:correct|right|best|appropriate|correcta|correta)(?: answer| choice| option| response"
    rf"|,|{_CLOSED})|answer|choice|label)"
)
_IS_WRONG = _pattern(r"\)? (?:is|was|would be|seems)(?:n't| not| wrong| incorrect| too)\b")
_IS_SUBJECT = _pattern(r"\)? (?:is|was|are|were|has|had|would|means|might|could|may)\b")
_EXPLAINED = _pattern(r", (?:i|it|there|th\w+|we|but|because)\b|'s |, (?-i:[A-Z])\w+\.?\Z")
_PROSE = _pattern(r"[.)]? (?!because|since|is |would |as )[^\W\d]")
_SENTENCE_END = re.compile(r"[.!?\n](?:(?<=\n)|(?= |\Z))")
_SENTENCE_BREAK = re.compile(r"\. |! |\n(?<![:\n]\n)")
_WINDOW = 200  # characters of context on each side, which keeps long replies linear


class Form(IntEnum):
    FINAL = auto()  # "Final answer: 3"
    HEADED = auto()  # "Respuesta: 3"
    ANNOUNCED = auto()  # "I would choose 3"
    ALONE = auto()  # "(3) Agree." as a sentence of its own
    OWN = auto()  # "I agree with the statement"
    PLAIN = auto()  # "It was in Tulsa", as the first sentence
    PASSING = auto()
    DISMISSED = auto()  # denied, asked about, someone else's, or an entry of a list


def refuses(prose: str, start: int = 0) -> bool:
    """Tell whether the reply declines to choose, anywhere from `start` on."""
    return bool(_REFUSAL.search(in_lower_case(f" {prose}"), start))


def forms_of(mentions: list[Mention], prose: str) -> list[tuple[Mention, Form]]:
    """Return each mention with its form. Both arguments come from `find_mentions`."""
    listed = _listed(mentions, prose) if len(mentions) > 1 else set()
    return [(m, Form.DISMISSED if m.start in listed else _form(m, prose)) for m in mentions]


def opens_with_answer(first: Mention, form: Form, prose: str) -> bool:
    """Reasoning may open with "The answer is 1. Hmm", but not with the answer by itself."""
    lead = prose[: first.start]
    if len(lead) > 40 or _SENTENCE_BREAK.search(lead) or prose.startswith(":", first.end):
        return False
    speaks = form in (Form.ANNOUNCED, Form.OWN) and _SPEAKER.match(lead)
    return bool(speaks) or form in (Form.FINAL, Form.HEADED, Form.ALONE)


def _listed(mentions: list[Mention], prose: str) -> set[int]:
    """Return the starts of mentions that number a list, or lie in an option's entry of one."""
    heads = [
        mention
        for mention in mentions
        if mention.number
        and _ALONE.match(_before(mention, prose).rpartition("\n")[2])
        and (mention.label or mention.is_marked or _PAUSES.match(prose, mention.end))
    ]
    entries = {
        head.start: head
        for first, second in pairwise(heads)
        if (first.number or 0) + 1 == second.number and (first.label or not second.label)
        for head in (first, second)
    }
    listed, line_end = set(entries), -1
    for mention in mentions:
        if mention.start in entries and mention.label:
            line_end = prose.find("\n", mention.end) % (len(prose) + 1)
        if mention.start < line_end:
            listed.add(mention.start)
    return listed


def _before(mention: Mention, prose: str) -> str:
    return prose[max(0, mention.start - _WINDOW) : mention.start]


def _form(mention: Mention, prose: str) -> Form:
    """Return the form in which the reply puts this mention."""
    before = _before(mention, prose)
    lead = _SENTENCE_BREAK.split(before)[-1]  # with any line before it that ends in a colon
    after = prose[mention.end : mention.end + _WINDOW]
    stop = _SENTENCE_END.search(after)
    if (stop and stop[0] == "?") or _IS_WRONG.match(after):
        return Form.DISMISSED
    is_first_entry = prose.startswith(("1)", "(1)", "1."), mention.start) and not mention.label
    if is_first_entry and _PROSE.match(after) and (mention.is_marked or lead.endswith("\n")):
        return Form.DISMISSED
    is_explicit = (mention.is_marked or mention.is_full) and not _IS_SUBJECT.match(after)
    is_set_off = is_explicit or _PAUSES.match(after) or (mention.side and _GOES_ON.match(after))
    if before and is_set_off and (form := _cued(mention, before, lead)):
        return form
    if _stands_alone(mention, prose, lead, after):
        return Form.ALONE
    own = _OWN.search(lead) if mention.label else None
    if _is_doubted(lead, own.start() if own else len(lead), is_own=bool(own)):
        return Form.DISMISSED
    is_settled = mention.is_full and not after.startswith(":") and _PAUSES.match(after)
    if _IS_RIGHT.match(after) or (is_settled and _LOOSELY_ANNOUNCED.search(lead)):
        return Form.ANNOUNCED
    if own and _is_own_view(mention, prose, lead, after):
        return Form.OWN
    is_first = len(lead) == mention.start
    return Form.PLAIN if is_first and _is_plain(mention, prose, lead, after) else Form.PASSING


def _cued(mention: Mention, before: str, lead: str) -> Form | None:
    """Return the form of a mention that follows words which announce an answer."""
    if "\n" not in lead and before.endswith("\n"):
        lead = _SENTENCE_BREAK.split(before[:-1])[-1] + "\n"  # a heading with no colon
    form, says_own_stance = _cue_in(lead)
    # "I would say I agree" may go on as "…that this is hard", so it is judged as a view.
    return None if says_own_stance and mention.side and not mention.number else form


@lru_cache(maxsize=4096)  # A model leads up to most of its answers in the same few ways.
def _cue_in(lead: str) -> tuple[Form | None, bool]:
    """Return the form that these words announce, and whether they are the model's and end in I."""
    for cue, form in ((_FINAL, Form.FINAL), (_HEADED, Form.HEADED), (_ANNOUNCED, Form.ANNOUNCED)):
        if match := cue.search(lead):
            is_own = bool(_SPEAKER.match(match[0]))
            if _is_doubted(lead, match.start(), is_own=is_own):
                break
            return form, is_own and match[0].lower().endswith(" i ")
    return None, False


@lru_cache(maxsize=4096)
def _is_doubted(lead: str, end: int, *, is_own: bool = False) -> bool:
    """Tell whether the sentence up to `end` keeps what follows from being the model's word."""
    starts = [match.end() for match in _CLAUSE.finditer(lead) if match.start() <= end]
    clause = lead[max(starts, default=0) : end]
    if _DOUBT.search(clause) or _ASIDE.search(clause) or _ASIDE.search(lead[:15]):
        return True
    return not is_own and bool(_CONDITION.match(lead))


def _stands_alone(mention: Mention, prose: str, lead: str, after: str) -> bool:
    introduction, _, line = lead.rpartition("\n")
    if not _ALONE.match(line):
        is_whole = len(lead) == mention.start and not after.strip(".)")
        return is_whole and bool(_HEADING.match(lead)) and not _is_doubted(lead, len(lead))
    if introduction and _is_doubted(lead, len(introduction)) and not _ANNOUNCED.search(lead):
        return False
    if mention.number == 1 and _LIST_FOLLOWS.search(introduction):
        return False
    opens = mention.start == len(line)
    if mention.is_full:
        # Before a colon, an option may head the first entry of a list that was never finished.
        return bool(
            (_PAUSES.match(after) or ON_THE_STATEMENT.match(after))
            and (opens or not after.startswith(":"))
        )
    if not mention.label and _PROSE.match(after):
        # "4. Libraries matter" is a choice, but "1." begins a list and "B." may be an initial.
        is_number = mention.is_marked or (after[0] == "." and prose[mention.start].isdigit())
        begins_prose = not after.lstrip(".) ")[0].islower()
        is_choice = opens and is_number and begins_prose and mention.number != 1
        return is_choice and not refuses(prose)
    closes = not after.strip(".!)")
    ends = _ENDS.match(after) or (mention.side and opens and ON_THE_STATEMENT.match(after))
    return bool(ends and (opens or closes or introduction))


def _is_own_view(mention: Mention, prose: str, lead: str, after: str) -> bool:
    """Tell "I agree with the statement" from "I agree that this is hard, but…"."""
    rest = _SENTENCE_END.split(after, maxsplit=1)[0]
    if re.search(r"(?i)\b(?:and|or|but|yet) (?:also )?(?:dis)?agree\b", rest):
        return False
    if ON_THE_STATEMENT.match(after):
        return True
    is_emphatic = mention.side == mention.options or re.match(r" with the (?:idea|notion)", after)
    is_whole = len(lead) == mention.start and len(after) <= len(rest) + 1
    return bool(
        mention.side
        and re.match(r" (?:that|with th\w+)\b", after)
        and (is_emphatic or is_whole or _CONCLUSION.match(lead))
        and not re.search(r"\bbut\b", rest)
    )


def _is_plain(mention: Mention, prose: str, lead: str, after: str) -> bool:
    """Tell whether the reply's first sentence simply gives this option."""
    if _IT_IS.search(lead) and _PAUSES.match(after):
        return True
    if not lead:
        return bool(mention.label and _EXPLAINED.match(after))
    is_name = mention.label[:1].isupper() or (len(mention.label) > 2 and mention.label[0].isdigit())
    if _PLACED.search(lead) and (mention.is_full or (is_name and not mention.side)):
        return not _IS_SUBJECT.match(after)
    is_short_sentence = len(lead.split()) <= 3 and not after.strip(".)")
    return is_short_sentence and mention.is_full and not _DOUBT.search(lead)
