"""Store translations: one person writes, and a different editor approves that very wording."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from django.db import transaction
from django.utils import timezone

from items import access, signals
from items.models import Item, Revision
from items.page.models import Act
from items.page.undoers import not_theirs
from items.review.decisions import Stale
from items.translations import languages, progress
from items.translations.models import Approval, Translation
from items.wording import MAX_TEXT_LENGTH, options_fault
from studies import audit
from studies.access import roles_of
from studies.errors import Refused
from studies.models import Role, Study, User


@dataclass(frozen=True)
class Words:
    """Hold a translation's text and options."""

    text: str
    options: tuple[str, ...]

    @classmethod
    def typed(cls, text: str, options: Iterable[str]) -> "Words":
        """Return typed words with their line ends as a browser's fields give them back.

        An untouched form is then no edit.
        """
        lines = (" ".join(option.splitlines()).strip() for option in options)
        return cls(re.sub(r"\r\n?", "\n", text).strip(), tuple(lines))

    @classmethod
    def of(cls, translation: Translation) -> "Words":
        return cls(translation.text, tuple(translation.options))

    def fault(self, original: Revision) -> str:
        """Return why these cannot be a translation of `original`, or "" if they can."""
        if not self.text:
            return "The text has no translation."
        if len(self.text) > MAX_TEXT_LENGTH:
            return f"The text has over {MAX_TEXT_LENGTH:,} characters."
        if not original.item.rules.is_translated:
            return "A story is asked only in the study’s own language."
        if len(self.options) > len(original.options):
            return f"The original has only {len(original.options)} options."
        if len(self.options) < len(original.options) or "" in self.options:
            return f"Option {(*self.options, '').index('') + 1} has no translation."
        return options_fault(self.options) if self.options else ""


@transaction.atomic
def write(*, revision: Revision, language: str, words: Words, seen: int, by: User) -> Translation:
    """Store a wording for approval. `seen` is the number of the one it replaces, or 0."""
    study = _lock(revision)
    access.WRITE.require(by, study)
    latest = progress.latest(revision, language)
    if latest and Words.of(latest) == words:
        return latest
    _require_current(study, revision, language, latest, seen)
    if fault := words.fault(revision):
        raise Refused(fault)
    translation = revision.translations.create(
        language=language, number=seen + 1, text=words.text, options=list(words.options), author=by
    )
    audit.record("translation.written", translation, study=study, by=by, wording=seen + 1)
    return translation


@transaction.atomic
def approve(*, translation: Translation, by: User) -> None:
    """Approve the latest translation, which someone else must have written."""
    revision, language = translation.revision, translation.language
    study = _lock(revision)
    access.REVIEW.require(by, study)
    if translation.author_id == by.pk:
        raise Refused("You wrote or imported this wording, so a different editor must approve it.")
    if Approval.objects.filter(translation=translation).exists():
        return
    latest = progress.latest(revision, language)
    _require_current(study, revision, language, latest, translation.number)
    Approval.objects.create(translation=translation, editor=by)
    audit.record(
        "translation.approved", translation, study=study, by=by, wording=translation.number
    )


def approval_summary(translation: Translation) -> str:
    return f"Translation into {languages.LANGUAGES[translation.language].name} approved"


def bar_to_undoing(approval: Approval, user: User, roles: frozenset[Role]) -> str:
    """Return why this person cannot undo a translation's approval, or "" if they can."""
    translation = approval.translation
    if translation.revision.item.current_revision_id != translation.revision_id:
        return "This can no longer be undone: the original has since been reworded."
    if progress.latest(translation.revision, translation.language) != translation:
        return "This can no longer be undone: the translation has since been corrected."
    if reason := not_theirs(maker=approval.editor, rule=access.REVIEW, user=user, roles=roles):
        return reason
    if any(is_so for _, is_so in signals.is_dealt.send(Translation, translation=translation)):
        return (
            "This can no longer be undone: respondents have answered this translation, or have it"
            " on their phones. You can still correct it."
        )
    return ""


@transaction.atomic
def undo_approval(*, translation: Translation, by: User) -> None:
    """Make a translation wait for approval again. The item's history keeps both decisions."""
    item = translation.revision.item
    access.READ.require(by, item.study)
    Study.objects.select_for_update(no_key=True).get(pk=item.study_id)
    signals.unapproving.send(Item, study=item.study)
    found = Approval.objects.filter(translation=translation)
    if (approval := found.first()) is None:
        return
    if reason := bar_to_undoing(approval, by, roles_of(by, item.study)):
        raise Refused(reason)
    item.acts.create(
        kind=Act.Kind.TRANSLATION_APPROVAL,
        summary=approval_summary(translation),
        by=approval.editor,
        created_at=approval.created_at,
        undone_by=by,
        undone_at=timezone.now(),
    )
    # The survey takes any row here for an approval that stands.
    found.delete()
    audit.record("translation.approval_undone", translation, study=item.study, by=by)


def _lock(revision: Revision) -> Study:
    """Lock the study, not the item, since an import writes many items' translations at once."""
    return Study.lock(revision.item.study_id)


def _require_current(
    study: Study, revision: Revision, language: str, latest: Translation | None, seen: int
) -> None:
    languages.require(study, language)
    item = Item.objects.get(pk=revision.item_id)
    if item.status == Item.Status.REJECTED:
        raise Refused(f"{item} was rejected, so it needs no translation.")
    if item.current_revision_id != revision.pk:
        raise Stale("The original was reworded while you had it open. Check your text against it.")
    if seen != (latest.number if latest else 0):
        who = (latest and latest.author) or "Someone"
        raise Stale(f"{who} saved another translation while you had this open. Read theirs first.")
