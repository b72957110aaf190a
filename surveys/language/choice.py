"""Choose a respondent's language, from what they picked or else from their phone's settings.

The phone's list of languages is read and dropped. Only the language that it leads to is used.
"""

from collections.abc import Sequence

from django.conf.locale import LANG_INFO
from django.http import HttpRequest
from django.utils.translation.trans_real import parse_accept_lang_header

from items.translations.models import Translation
from surveys.language import voice
from surveys.language.reader import PARAMETER
from surveys.models import Link

LONGEST_TAG = 35


def language_of(request: HttpRequest, link: Link, remembered: str) -> str:
    """Return the language just picked, or else the remembered one, the phone's or the study's.

    A shared device's settings say nothing of the person who holds it, so they do not count.
    Nor does a phone lead anyone to a language that has no questions yet.
    """
    study = link.study
    for picked in (request.GET.get("language"), remembered):
        if picked and (picked == study.language or picked in voice.offered(study)):
            return picked
    if link.is_shared or of_phone(request, study.languages) in ("", study.language):
        return study.language
    translated = Translation.objects.filter(revision__item__study=study, approval__isnull=False)
    others = [
        code for code in voice.offered(study)[1:] if translated.filter(language=code).exists()
    ]
    return of_phone(request, [study.language, *others]) or study.language


def of_address(request: HttpRequest, codes: Sequence[str]) -> str:
    """Return which of the languages a public page's address asks for, or "" if none of them."""
    return _nearest(request.GET.get(PARAMETER, "")[:LONGEST_TAG].lower(), codes)


def of_phone(request: HttpRequest, codes: Sequence[str]) -> str:
    """Return which of the languages the phone likes best, or "" if it lists none of them."""
    for tag, quality in parse_accept_lang_header(request.headers.get("Accept-Language", "")):
        if quality and (code := _nearest(tag, codes)):
            return code
    return ""


def _nearest(tag: str, codes: Sequence[str]) -> str:
    """Match "es-mx" to itself, else to "es", else to another region's Spanish."""
    parts = tag.split("-")
    shorter = ["-".join(parts[:length]) for length in range(len(parts), 0, -1)]
    scripts = LANG_INFO.get(tag, {}).get("fallback", [])  # "zh-tw" is written in "zh-hant"
    kin = [code for code in codes if code.partition("-")[0] == parts[0]]
    return next((code for code in (*shorter, *scripts, *kin) if code in codes), "")
