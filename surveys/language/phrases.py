"""List what a study has to translate besides items and consent, and store its translations."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.db import models, transaction

from studies import audit
from studies.errors import Refused
from studies.models import Study, User
from surveys import access, sql
from surveys.language import voice
from surveys.language.models import Phrase
from tabular.label_match import fold
from tabular.messages import quoted


class Part(models.TextChoices):
    WELCOME = "welcome", "Name and welcome"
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
    key: str = ""  # of a page's phrase
    earlier: str = ""  # the English from which `own` was translated, if it has been reworded since

    @property
    def is_translated(self) -> bool:
        return bool(self.own or self.default)


def lines(study: Study, language: str) -> dict[Part, list[Line]]:
    """Return the lines to translate into a language, by part.

    Each wording comes once in a part, since a translation holds wherever its original appears.
    """
    pages = _page_lines(study, language)
    if language == study.language:
        return {Part.PAGES: pages}
    own = voice.voice_of(study, language).translations
    strata: dict[str, Line] = {}
    for stratum in study.strata.prefetch_related("levels"):
        for text in (stratum.question, *(level.label for level in stratum.levels.all())):
            strata.setdefault(text, Line(text, stratum.name, own.get(text, "")))

    def plain(*texts: str) -> list[Line]:
        return [Line(text, "", own.get(text, "")) for text in dict.fromkeys(texts) if text]

    survey = study.survey
    parts = {
        Part.WELCOME: plain(study.name, survey.asker, survey.purpose, survey.benefit),
        Part.SCREENER: plain(*survey.screener),
        Part.STRATA: list(strata.values()),
        Part.REWARDS: plain(*(reward.name for reward in study.rewards.all())),
        Part.PAGES: pages,
    }
    return {part: lines for part, lines in parts.items() if lines}


def retired(study: Study, language: str) -> list[Phrase]:
    """Return the study's translations of phrases that the pages no longer have."""
    keys = ["", *voice.built_in(voice.ENGLISH)]
    return list(study.phrases.filter(language=language).exclude(key__in=keys).order_by("key"))


def _page_lines(study: Study, language: str) -> list[Line]:
    stored = {each.key: each for each in study.phrases.filter(language=language).exclude(key="")}
    ours, lines = voice.built_in(language), []
    for key, english in voice.built_in(voice.ENGLISH).items():
        own = stored.get(key)
        earlier = own.original if own and own.original != english else ""
        lines.append(Line(english, "", own.text if own else "", ours.get(key, ""), key, earlier))
    return lines


@transaction.atomic
def translate(*, study: Study, language: str, words: Mapping[str, str], by: User | None) -> int:
    """Store translations of the study's texts by their originals, and count the changes.

    A blank removes one.
    """
    _begin(study, language, by)
    stored = study.phrases.filter(language=language, key="")
    before = dict(stored.values_list("original", "text"))
    changed = {old: new for old, new in words.items() if new != before.get(old, "")}
    _require_distinct_levels(study, before | changed, changed)
    stored.filter(original__in=changed).delete()
    stored.bulk_create(
        stored.model(study=study, language=language, original=original, text=text)
        for original, text in changed.items()
        if text
    )
    return _record(study, language, len(changed), by)


@transaction.atomic
def translate_pages(
    *, study: Study, language: str, words: Mapping[str, str], by: User | None
) -> int:
    """Store translations of the pages' phrases by their keys, and count the changes.

    A blank removes one. Storing the same words again confirms them for a reworded phrase.
    """
    _begin(study, language, by)
    changed = [
        line
        for line in _page_lines(study, language)
        if line.key in words and (words[line.key] != line.own or line.earlier)
    ]
    stored = study.phrases.filter(language=language)
    stored.filter(key__in=[line.key for line in changed]).delete()
    for line in changed:
        if text := words[line.key]:
            _require_placeholders(line.original, text)
            stored.create(
                study=study, language=language, key=line.key, original=line.original, text=text
            )
    return _record(study, language, len(changed), by)


def _begin(study: Study, language: str, by: User | None) -> None:
    access.TRANSLATE.require(by, study)
    if language not in study.languages:
        raise Refused(f"This study is not translated into {language!r}. The lead can add it.")
    sql.lock_survey(study.pk)


def _record(study: Study, language: str, changes: int, by: User | None) -> int:
    if changes:
        audit.record("phrases.translated", language, study=study, by=by, phrases=changes)
    return changes


def _require_placeholders(english: str, text: str) -> None:
    """Refuse a translation that loses a placeholder, or has one that nothing would fill."""
    wanted, found = (set(voice.PLACEHOLDER.findall(each)) for each in (english, text))
    if lost := wanted - found:
        raise Refused(
            f"Keep {{{min(lost)}}} as it is in the translation of {quoted(english)}. "
            "The survey puts a number or a name there."
        )
    if extra := found - wanted:
        raise Refused(f"Take {{{min(extra)}}} out of the translation of {quoted(english)}.")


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
