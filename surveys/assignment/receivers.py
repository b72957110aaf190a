"""Keep an item in the field exactly while it is approved, and tell review how it is used there."""

from collections.abc import Sequence
from typing import Any

from django.dispatch import receiver

from items import signals
from items.models import Item
from items.translations.models import Translation
from studies.models import Study
from surveys import sql
from surveys.assignment.deal import Dealt
from surveys.assignment.models import Tally
from surveys.models import Answer, Respondent, Spare


@receiver(signals.moved)
def follow_review(items: Sequence[Item], **_: Any) -> None:
    """Put items' approved wordings into the field, or take them out, when their status moves."""
    Tally.objects.filter(item__in=items).update(is_live=False)
    approved = (item for item in items if item.status == Item.Status.APPROVED)
    live = (
        Tally(pk=i.approved_revision_id, item=i, study_id=i.study_id, kind=i.kind, is_live=True)
        for i in approved
    )
    Tally.objects.bulk_create(
        live, update_conflicts=True, update_fields=["is_live"], unique_fields=["revision"]
    )


@receiver([signals.undoing, signals.unapproving])
def stop_dealing(study: Study, **_: Any) -> None:
    """Deal no block until the undoing has ended, so that its count of uses stays true."""
    sql.lock_survey(study.pk)


@receiver(signals.counting_uses)
def count_uses(item: Item, **_: Any) -> int:
    """Return a number that is 0 until the item's wording is dealt or answered, and then grows.

    A tally's turn starts below 1, and grows by 1 or more with each block or spare that holds the
    wording. Imported answers were never dealt, so the answers are counted too.
    """
    turn = Tally.objects.filter(revision=item.revision).values_list("turn", flat=True).first()
    # Answers are indexed by respondent and item, and by nothing that starts with the item.
    people = Respondent.objects.filter(study=item.study_id).values("pk")
    answers = Answer.objects.filter(respondent__in=people, item=item, revision=item.revision)
    return int(turn or 0) + answers.count()


@receiver(signals.is_dealt)
def is_translation_dealt(translation: Translation, **_: Any) -> bool:
    """Tell whether a translation is in anyone's block, or in a spare on their phone."""
    item = translation.revision.item
    people = Respondent.objects.filter(study=item.study_id).values("pk")
    if Answer.objects.filter(respondent__in=people, item=item, translation=translation).exists():
        return True
    spares = Spare.objects.filter(respondent__in=people, language=translation.language)
    return any(
        Dealt(*question).translation_id == translation.pk
        for questions in spares.values_list("questions", flat=True).iterator()
        for question in questions
    )
