"""Tell lower packages what they need to know of imports, and clear up after withdrawals."""

import secrets
from collections.abc import Sequence
from typing import Any

from django.dispatch import receiver

from coins import books
from coins.models import Scheme
from items.review.models import Step
from items.review.undo import put_in_field
from items.signals import undoing
from studies import closing
from studies.errors import Refused
from studies.models import Study
from surveys import finished_blocks, signals, sql
from surveys.models import Respondent
from weighting.imports import uploads
from weighting.imports.models import Import


@books.earner
def coins_not_earned(scheme: Scheme) -> int:
    """Return minus the coins that imported people would have earned.

    The survey counts every finished block, but imported people have no wallets.
    """
    imported = Respondent.objects.filter(link__answer_import__study=scheme.study_id)
    return -sum(map(scheme.earned, finished_blocks.by_person(imported)))


@receiver(undoing)
def keep_approvals(study: Study, steps: Sequence[Step], **_: Any) -> None:
    """Refuse to undo an approval while an import may still store answers to that wording."""
    sql.lock_survey(study.pk)
    if not study.answer_imports.filter(state=Import.State.STORING).exists():
        return
    fresh = Step.objects.filter(pk__in=[step.pk for step in steps]).select_related("item")
    if step := next(filter(put_in_field, fresh), None):
        raise Refused(
            f"Answers are being imported, and some may be to {step.item}. Try again once the"
            " import has finished or been removed."
        )


@receiver(signals.withdrawn)
def forget_totals(study: Study, **_: Any) -> None:
    """Clear an import's counts and checksum of its answers, once one of its people has gone.

    Either of them, less the answers that are left, would give that person's answers away.
    """
    stored = study.answer_imports.filter(state=Import.State.STORED, reading__isnull=False)
    for pk, link, people in list(stored.values_list("pk", "link", "people")):
        if Respondent.objects.filter(link=link).count() < people:
            Import.objects.filter(pk=pk).update(reading=None, fingerprint=secrets.token_hex(32))


@receiver(closing.forgetting)
def delete_waiting_rows(study: Study, **_: Any) -> None:
    """Delete a study's waiting uploads, and the rows of its unfinished imports.

    An import that was never finished keeps its rows, to go on from them.
    """
    for made in study.answer_imports.only("pk"):
        made.rows.unlink(missing_ok=True)
    for upload in uploads.waiting(study):
        uploads.delete(upload.folder)
