"""Publish a new version of the consent text. Earlier versions never change."""

from collections.abc import Mapping

from django.db import transaction

from items.translations import languages
from studies import audit
from studies.errors import Refused
from studies.models import Study, User
from surveys import access, sql
from surveys.models import Consent
from surveys.setup.stale_forms import Stale


@transaction.atomic
def publish(
    *,
    study: Study,
    text: str,
    translations: Mapping[str, str],
    asks_again: bool = False,
    translations_hold: bool = False,
    seen: int,
    by: User | None,
) -> Consent:
    """Publish the next version of the consent text, unless nothing changed.

    `seen` is the version that was edited. A blank translation stops offering its language.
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
    is_same = not is_reworded and translated == latest.translations
    if is_same and (latest.asks_again or not asks_again):
        return latest
    if seen != latest.version:
        raise Stale(
            f"Version {latest.version} was published while you were editing, so yours is not "
            "published yet. Read it on this page, then publish again to replace it.",
            latest.version,
        )
    unchanged = [code for code in translated if translated[code] == latest.translations.get(code)]
    if is_reworded and unchanged and not translations_hold:
        names = " and ".join(languages.LANGUAGES[code].name for code in unchanged)
        raise Refused(
            f"The text changed, but not in {names}. Update each translation, "
            "or tick the box to say that it still holds."
        )
    consent = study.consents.create(
        version=latest.version + 1, text=text, translations=translated, asks_again=asks_again
    )
    audit.record("consent.published", consent, study=study, by=by, asks_again=asks_again)
    return consent
