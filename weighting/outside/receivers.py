"""What lower packages need to know of imports."""

from typing import Any

from django.dispatch import receiver

from coins import books
from coins.models import Scheme
from studies import closing
from studies.models import Study
from surveys import finishing
from surveys.models import Respondent
from weighting.outside import uploads


@books.earner
def coins_not_earned(scheme: Scheme) -> int:
    """The survey counts every finished block, but imported people have no wallets."""
    imported = Respondent.objects.filter(link__answer_import__study=scheme.study_id)
    return -sum(map(scheme.earned, finishing.by_person(imported)))


@receiver(closing.forgetting)
def delete_waiting_rows(study: Study, **_: Any) -> None:
    """An import that was never finished keeps its rows, to go on from them."""
    for made in study.answer_imports.only("pk"):
        made.rows.unlink(missing_ok=True)
    for upload in uploads.waiting(study):
        uploads.delete(upload.folder)
