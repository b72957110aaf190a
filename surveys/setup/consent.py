"""Publish a new version of the consent text. Earlier versions never change."""

from collections.abc import Mapping, Sequence

from django.db import transaction

from items.translations import languages
from studies import audit
from studies.errors import Refused
from studies.models import Study, User
from surveys import access, sql
from surveys.models import Consent
from surveys.setup.stale_forms import Stale

MOST_KEY_POINTS, LONGEST_KEY_POINT = 8, 200


@transaction.atomic
def publish(
    *,
    study: Study,
    text: str,
    translations: Mapping[str, str],
    key_points: Mapping[str, Sequence[str]] | None = None,
    asks_again: bool = False,
    translations_hold: bool = False,
    seen: int,
    by: User | None,
) -> Consent:
    """Publish the next version of the consent text, unless nothing changed.

    `seen` is the version that was edited. A blank translation stops offering its language.
    `key_points` are by language, with the text's own under `Consent.ORIGINAL`. A language that
    they leave out keeps its points, unless its text changed.
    """
    access.RECORD_ETHICS.require(by, study)
    sql.lock_survey(study.pk)
    if not text.strip():
        raise Refused("The consent text is empty. Write what people are agreeing to.")
    for code in translations:
        languages.require(study, code)
    latest = Consent.published(study).last() or Consent(version=0)
    is_reworded = text != latest.text
    # A language that the study has set aside keeps its translation for as long as that is true.
    kept = {} if is_reworded else latest.translations
    translated = {code: words for code, words in {**kept, **translations}.items() if words.strip()}
    draft = Consent(text=text, translations=translated)
    draft.key_points = _key_points(draft, latest, key_points or {})
    is_same = not is_reworded and translated == latest.translations
    is_same &= draft.key_points == latest.key_points
    if is_same and (latest.asks_again or not asks_again):
        return latest
    if seen != latest.version:
        raise Stale(
            f"Version {latest.version} was published while you were editing, so yours is not "
            "published yet. Read it on this page, then publish again to replace it.",
            latest.version,
        )
    if (unchanged := _left_behind(draft, latest)) and not translations_hold:
        names = " and ".join(languages.LANGUAGES[code].name for code in unchanged)
        raise Refused(
            f"The text changed, but not in {names}. Update each translation, "
            "or tick the box to say that it still holds."
        )
    consent = study.consents.create(
        version=latest.version + 1,
        text=text,
        translations=translated,
        key_points=draft.key_points,
        asks_again=asks_again,
    )
    audit.record("consent.published", consent, study=study, by=by, asks_again=asks_again)
    return consent


def _key_points(
    draft: Consent, latest: Consent, given: Mapping[str, Sequence[str]]
) -> dict[str, list[str]]:
    """Return the new version's key points, for the languages in which it has a text."""
    found = {}
    for code in (Consent.ORIGINAL, *draft.translations):
        before, text = latest.in_language(code)
        points = list(given.get(code, before if text == draft.in_language(code)[1] else ()))
        if len(points) > MOST_KEY_POINTS or any(len(each) > LONGEST_KEY_POINT for each in points):
            raise Refused(
                f"Give at most {MOST_KEY_POINTS} key points, each on one line of at most "
                f"{LONGEST_KEY_POINT} characters. The rest belongs in the whole text."
            )
        if points:
            found[code] = points
    return found


def _left_behind(draft: Consent, latest: Consent) -> list[str]:
    """Return the languages whose text or key points stayed the same while the original changed."""

    def changes(code: str) -> tuple[bool, bool]:
        (points, text), (old_points, old_text) = draft.in_language(code), latest.in_language(code)
        # A language without key points shows its whole text, so none of them can be out of date.
        return text != old_text, points != old_points or (code != Consent.ORIGINAL and not points)

    is_text_new, are_points_new = changes(Consent.ORIGINAL)
    return [
        code
        for code in draft.translations
        if code in latest.translations
        and ((is_text_new and not changes(code)[0]) or (are_points_new and not changes(code)[1]))
    ]
