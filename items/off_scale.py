"""Recognise the labels of answers that have no place on a scale, such as Refused or Don't know."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from tabular.label_match import fold

# The phrases are in lower case, without accents and without apostrophes.
_UNDECIDED = (
    r"(im |i am )?(not sure|unsure)|no opinion|no (estoy|esta) segur[oa]|sin opinion|no opina"
    r"|sans opinion"
)
_UNSURE = (
    rf"{_UNDECIDED}|(i )?(don ?t|do not) know( enough( to say)?)?|dk"
    r"|(cant|cannot|can not) (choose|say|tell|remember)|(dont|do not) (remember|recall)"
    r"|no (lo )?(se|sabe|recuerda|recuerdo)|ns|(je )?ne sai[st] pas|nsp|nao (sei|sabe)"
    r"|weiss (ich )?nicht"
)
_NO_ANSWER = (
    r"refused?( to answer)?|refusal|ref|rf|declined?( to (answer|say|state))?"
    r"|(i |id |i would |would )?(prefer|rather|choose) not( to)? (say|answer|respond|disclose)"
    r"|no (answer|response|reply)|not (answered|asked|ascertained|stated)|unanswered|na|n a"
    r"|not applicable|(does not|doesnt) apply( to me)?|inapplicable|inap|iap|nap"
    r"|(legitimate |valid )?skip(ped)?( on web)?|web blank|(system )?missing( data| value)?"
    r"|(interview )?break ?off|not available in this (year|release)"
    r"|no (contesta|contesto|responde|respondio|aplica|aplicable|procede|corresponde)|nc|nr"
    r"|prefier[oe] no (decir(lo)?|responder|contestar)|sin respuesta|se (niega|nego) a responder"
    r"|refus|sans reponse|non concerne|nao (respondeu|se aplica)|keine angabe"
)
_YES_OR_NO = re.compile("yes|no|si|sim|nao|oui|non|ja|nein")
_PHRASE = re.compile(f"{_UNSURE}|{_NO_ANSWER}")
# Codebooks put a code before a label and a remark after it: "-9. Refused", "Don't know (VOL.)".
_CODE_OR_REMARK = re.compile(r"^[-+]?\d+(?!\w)|^\.[a-z]\b|\(.*?\)|\[.*?\]")
_BETWEEN_PHRASES = re.compile(r"[/,;]| - | or | o ")


@lru_cache(maxsize=1024)
def is_off_scale(label: str) -> bool:
    """Say whether a label means that the person gave no answer on the scale.

    The whole label must say so: "Don't know / Refused" does, and "Neutral / No opinion" does not.
    """
    phrases = _phrases(label)
    return bool(phrases) and all(map(_PHRASE.fullmatch, phrases))


def is_unsure(label: str) -> bool:
    """Say whether a label says Don't know or the like, as against Refused or Not applicable."""
    return any(re.fullmatch(_UNSURE, phrase) for phrase in _phrases(label))


def off_scale(options: Sequence[str]) -> list[bool]:
    """Say of each of a scale's options, in order, whether it is off the scale.

    Not sure or No opinion in the very middle is the scale's midpoint, as in Agree, Not sure,
    Disagree. Refused and Don't know never are, and Yes and No have no midpoint.
    """
    is_off = list(map(is_off_scale, options))
    on_scale = [place for place, off in enumerate(is_off) if not off]
    if on_scale and len(on_scale) % 2 == 0:
        before, after = on_scale[len(on_scale) // 2 - 1], on_scale[len(on_scale) // 2]
        is_yes_or_no = _YES_OR_NO.fullmatch(plain(options[before]))
        if after - before == 2 and not is_yes_or_no and _is_undecided(options[before + 1]):
            is_off[before + 1] = False
    return is_off


def _is_undecided(label: str) -> bool:
    return all(re.fullmatch(_UNDECIDED, phrase) for phrase in _phrases(label))


def plain(label: str) -> str:
    """Return the label in lower case, without accents and without apostrophes."""
    letters = unicodedata.normalize("NFKD", fold(label).replace("´", "'"))
    return "".join(c for c in letters if not unicodedata.combining(c) and c not in "'`\"")


def _phrases(label: str) -> list[str]:
    whole = re.sub(r"\bn/a\b", "na", plain(label))
    # Some codebooks put the whole label in brackets.
    text = _CODE_OR_REMARK.sub(" ", whole).strip() or whole
    phrases = (" ".join(re.findall(r"\w+", part)) for part in _BETWEEN_PHRASES.split(text))
    return list(filter(None, phrases))
