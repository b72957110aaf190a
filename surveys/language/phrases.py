"""List what a study has to translate besides items and consent, and store its translations."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from django.db import models, transaction

from studies import audit
from studies.errors import Refused
from studies.models import Study, User
from surveys import access, sql
from surveys.language import public_phrases, voice
from surveys.language.models import Phrase
from surveys.language.reader import LINK
from tabular.label_match import fold
from tabular.messages import quoted


class Part(models.TextChoices):
    WELCOME = "welcome", "Name and welcome"
    SCREENER = "screener", "Screener"
    STRATA = "strata", "Strata"
    REWARDS = "rewards", "Rewards"
    PAGES = "pages", "Page phrases"
    NAMES = "names", "Topics and groups"
    PUBLIC = "public", "Public phrases"


# The parts whose lines are stored by key. The others are the study's own texts.
KEYED = (Part.PAGES, Part.PUBLIC)

Names = Callable[[Study], Mapping[str, Iterable[str]]]
_public_names: list[Names] = []


def on_public_pages(names: Names) -> Names:
    """Register a function that lists the study's texts that public pages show, by heading."""
    _public_names.append(names)
    return names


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

    @property
    def number(self) -> str:
        """Say which counts the line is for, if its phrase has a singular and a plural."""
        forms = {"one": "For a count of 1", "other": "For any other count"}
        return forms.get(self.key.rpartition(".")[2], "") if "." in self.key else ""


def lines(study: Study, language: str) -> dict[Part, list[Line]]:
    """Return the lines to translate into a language, by part.

    Each wording comes once in a part, since a translation holds wherever its original appears.
    """
    pages = _keyed_lines(study, language, Part.PAGES)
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


def public_lines(study: Study, language: str) -> dict[Part, list[Line]]:
    """Return the lines of the public pages, which the survey does not wait for.

    Their English phrases are the originals, and cannot be replaced.
    """
    names: dict[str, Line] = {}
    if language != study.language:
        own = voice.voice_of(study, language).translations
        for heading, texts in (pair for each in _public_names for pair in each(study).items()):
            for text in filter(None, texts):
                names.setdefault(text, Line(text, heading, own.get(text, "")))
    phrases = [] if language == voice.ENGLISH else _keyed_lines(study, language, Part.PUBLIC)
    parts = {Part.NAMES: list(names.values()), Part.PUBLIC: phrases}
    return {part: lines for part, lines in parts.items() if lines}


def retired(study: Study, language: str, part: Part = Part.PAGES) -> list[Phrase]:
    """Return the study's translations of phrases that a keyed part no longer has."""
    current = _built_in(part, voice.ENGLISH)
    stored = study.phrases.filter(language=language).exclude(key="").order_by("key")
    return [e for e in stored if e.key not in current and ("." in e.key) == (part == Part.PUBLIC)]


def _built_in(part: Part, language: str) -> dict[str, str]:
    return public_phrases.of_a_study(language) if part == Part.PUBLIC else voice.built_in(language)


def _keyed_lines(study: Study, language: str, part: Part) -> list[Line]:
    stored = {each.key: each for each in study.phrases.filter(language=language).exclude(key="")}
    ours, headings, lines = _built_in(part, language), public_phrases.areas(), []
    for key, english in _built_in(part, voice.ENGLISH).items():
        own = stored.get(key)
        earlier = own.original if own and own.original != english else ""
        heading = headings[public_phrases.area_of(key)] if part == Part.PUBLIC else ""
        text = own.text if own else ""
        lines.append(Line(english, heading, text, ours.get(key, ""), key, earlier))
    order = ["", *headings.values()]
    return sorted(lines, key=lambda line: order.index(line.heading))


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
    parts = [Part.PAGES] if language == voice.ENGLISH else KEYED
    changed = [
        line
        for part in parts
        for line in _keyed_lines(study, language, part)
        if line.key in words and (words[line.key] != line.own or line.earlier)
    ]
    stored = study.phrases.filter(language=language)
    stored.filter(key__in=[line.key for line in changed]).delete()
    for line in changed:
        if text := words[line.key]:
            _require_placeholders(line.original, text)
            _require_link(line.original, text)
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
            "The page puts a number or a name there."
        )
    if extra := found - wanted:
        raise Refused(f"Take {{{min(extra)}}} out of the translation of {quoted(english)}.")


def _require_link(english: str, text: str) -> None:
    """Refuse a translation that loses the square brackets around a link's words."""
    if LINK.search(english) and not LINK.search(text):
        raise Refused(
            f"Put square brackets around the link’s words in the translation of {quoted(english)}."
        )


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
