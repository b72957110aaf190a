"""List what a study has to translate besides items and consent, and store its translations."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.db import models, transaction

from studies import audit
from studies.errors import Refused
from studies.models import Study, User
from surveys import access, sql
from surveys.language import voice
from tabular.label_match import fold
from tabular.messages import quoted


class Part(models.TextChoices):
    SCREENER = "screener", "Screener"
    STRATA = "strata", "Strata"
    REWARDS = "rewards", "Rewards"
    PAGES = "pages", "Page phrases"


@dataclass(frozen=True)
class Line:
    original: str
    heading: str
    own: str  # the study's translation
    default: str = ""  # the built-in one

    @property
    def is_translated(self) -> bool:
        return bool(self.own or self.default)


def lines(study: Study, language: str) -> dict[Part, list[Line]]:
    """Return the lines to translate into a language, by part.

    Each wording comes once in a part, since a translation holds wherever its original appears.
    """
    own = dict(study.phrases.filter(language=language).values_list("original", "text"))
    ours = voice.built_in(language)
    pages = {
        text: Line(text, "", own.get(text, ""), ours.get(key, ""))
        for key, text in voice.built_in(voice.ENGLISH).items()
    }
    if language == study.language:
        return {Part.PAGES: list(pages.values())}
    strata: dict[str, Line] = {}
    for stratum in study.strata.prefetch_related("levels"):
        for text in (stratum.question, *(level.label for level in stratum.levels.all())):
            strata.setdefault(text, Line(text, stratum.name, own.get(text, "")))
    parts = {
        Part.SCREENER: [Line(text, "", own.get(text, "")) for text in study.survey.screener],
        Part.STRATA: list(strata.values()),
        Part.REWARDS: [Line(r.name, "", own.get(r.name, "")) for r in study.rewards.all()],
        Part.PAGES: list(pages.values()),
    }
    return {part: lines for part, lines in parts.items() if lines}


@transaction.atomic
def translate(*, study: Study, language: str, words: Mapping[str, str], by: User | None) -> int:
    """Store translations by their originals, and count the changes. A blank removes one."""
    access.TRANSLATE.require(by, study)
    if language not in study.languages:
        raise Refused(f"This study is not translated into {language!r}. The lead can add it.")
    sql.lock_survey(study.pk)
    stored = study.phrases.filter(language=language)
    before = dict(stored.values_list("original", "text"))
    changed = {old: new for old, new in words.items() if new != before.get(old, "")}
    _require_distinct_levels(study, before | changed, changed)
    stored.filter(original__in=changed).delete()
    stored.bulk_create(
        stored.model(study=study, language=language, original=original, text=text)
        for original, text in changed.items()
        if text
    )
    if changed:
        audit.record("phrases.translated", language, study=study, by=by, phrases=len(changed))
    return len(changed)


def _require_distinct_levels(
    study: Study, words: Mapping[str, str], changed: Mapping[str, str]
) -> None:
    """Refuse a translation that gives two levels of one stratum the same words.

    Two choices that read the same would split one group's answers between them.
    """
    for stratum in study.strata.prefetch_related("levels"):
        shown: dict[str, str] = {}
        for label in (level.label for level in stratum.levels.all()):
            first = shown.setdefault(fold(words.get(label) or label), label)
            if first != label and (first in changed or label in changed):
                raise Refused(
                    f"{quoted(first)} and {quoted(label)} would read the same. "
                    "Give each its own translation."
                )
