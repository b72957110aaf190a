"""List and change the languages into which a study is translated."""

from dataclasses import dataclass

from django.conf.locale import LANG_INFO
from django.db import transaction

from studies import audit
from studies.access import rule
from studies.errors import Refused
from studies.models import Role, Study, User

CHOOSE = rule("choose the study’s languages", Role.LEAD)


@dataclass(frozen=True)
class Language:
    code: str
    name: str
    own_name: str
    direction: str  # for the `dir` attribute


# Entries without a name only point to another, as zh-cn does to zh-hans.
LANGUAGES = {
    code: Language(code, info["name"], info["name_local"], "rtl" if info["bidi"] else "ltr")
    for code, info in LANG_INFO.items()
    if "name" in info
}


def of(study: Study) -> list[Language]:
    """Return the languages into which the study is translated."""
    return [LANGUAGES[code] for code in study.other_languages]


def require(study: Study, code: str) -> None:
    """Refuse a language into which the study is not translated."""
    if code not in study.other_languages:
        raise Refused(f"This study is not translated into {code!r}. The lead can add a language.")


@transaction.atomic
def offer(*, study: Study, code: str, is_offered: bool, by: User | None) -> None:
    """Add a language or take it away. Its translations are kept, and return with it."""
    CHOOSE.require(by, study)
    if code not in LANGUAGES or code == study.language:
        raise Refused("Choose a language from the list, other than the study’s own.")
    codes = Study.lock(study.pk).other_languages
    if (code in codes) != is_offered:
        codes = sorted(set(codes) ^ {code})
        Study.objects.filter(pk=study.pk).update(other_languages=codes)
        action = "language.added" if is_offered else "language.removed"
        audit.record(action, LANGUAGES[code].name, study=study, by=by)
    study.other_languages = codes


def addable(study: Study) -> list[Language]:
    """Return the languages that the study could add, by name."""
    rest = (each for code, each in LANGUAGES.items() if code not in study.languages)
    return sorted(rest, key=lambda language: language.name)
