"""Choose the words of the survey's pages.

A study's own translation comes first, then a built-in one, then English.
"""

import json
import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from django.utils.translation import get_language_info

from studies.models import Study
from surveys import sql
from surveys.models import Consent

ENGLISH = "en"
PLACEHOLDER = re.compile(r"\{(\w+)\}")

# A key with a dot is one of the public pages', which respondents' pages need not load.
_PHRASES = """SELECT "key", original, text FROM surveys_phrase
    WHERE study_id = %s AND language = %s AND "key" NOT LIKE %s"""
_LATEST_CONSENT = """SELECT translations FROM surveys_consent
    WHERE study_id = %s AND version <> %s ORDER BY version DESC LIMIT 1"""


@dataclass(frozen=True)
class Voice:
    language: str
    say: dict[str, str]  # the pages' phrases, by key
    translations: dict[str, str]  # the study's own, by their original

    def of(self, original: str) -> str:
        """Return the study's translation of a text, or the text itself if there is none."""
        return self.translations.get(original, original)

    @property
    def direction(self) -> str:
        return "rtl" if get_language_info(self.language)["bidi"] else "ltr"


@cache
def built_in(language: str) -> dict[str, str]:
    """Return the phrases that ship for a language, by key, or none if it has no file."""
    if (code := language.partition("-")[0]) not in built_in_languages():
        return {}
    return tomllib.loads(Path(__file__).with_name(f"{code}.toml").read_text("utf-8"))


@cache
def built_in_languages() -> tuple[str, ...]:
    """Return the codes of the languages whose phrases ship."""
    return tuple(sorted(path.stem for path in Path(__file__).parent.glob("*.toml")))


@cache
def _all_built_in(language: str) -> dict[str, str]:
    return built_in(ENGLISH) | built_in(language)


def voice_of(study: Study, language: str) -> Voice:
    """Load the words of a study's pages in one language."""
    rows = sql.rows(_PHRASES, study.pk, language, "%.%")
    pages = {key: text for key, _, text in rows if key}
    own = {original: text for key, original, text in rows if not key}
    return Voice(language, _all_built_in(language) | pages, own)


def fill(phrase: str, **values: object) -> str:
    """Return a phrase with each `{name}` replaced by its value. Other braces stay as they are."""
    return PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), phrase)


def offered(study: Study) -> list[str]:
    """Return the languages in which people can give consent, the study's own first."""
    found = study.other_languages and sql.rows(_LATEST_CONSENT, study.pk, Consent.ELSEWHERE)
    translated = json.loads(found[0][0]) if found else {}
    return [study.language, *(code for code in study.other_languages if code in translated)]
