"""End the fieldwork when a study closes, and delete its respondents when it is forgotten."""

from typing import Any

from django.db.models import Count, Exists, OuterRef
from django.dispatch import receiver

from studies import closing
from studies.models import Job, Study, User
from surveys import batched_writes, erasure_record, sql
from surveys.closing import erasures
from surveys.closing.deletion import delete_people
from surveys.models import Answer, Ticket, Wave
from surveys.setup import waves


@receiver(closing.closed)
def end_fieldwork(study: Study, by: User | None, **_: Any) -> None:
    """Close every wave of a closed study, and delete its unspent tickets."""
    for wave in study.waves.all():
        waves.set_state(wave=wave, state=Wave.State.CLOSED, by=by)
    Ticket.objects.filter(link__wave__study=study).delete()


@receiver(closing.last_day_set)
def note_closing(**_: Any) -> None:
    """Copy a study's new last day to the erasure record."""
    erasures.note_all()


@receiver(closing.forgetting)
def delete_respondents(study: Study, job: Job, **_: Any) -> None:
    """Note the deletion in the erasure record, then delete the study's respondents in batches."""
    erasures.note_all()
    with erasure_record.adding() as hashes:
        erasure_record.Facts(study.survey.salt, hashes).add_deletion()
    blocks = dict(study.respondents.values_list("pk").annotate(Count("blocks")))
    total = max(job.total, len(blocks))  # A job that was cut off counts on from where it was.
    # Answers go first, or each of their many batches would rewrite most of the blocks' pages too.
    answered = study.respondents.filter(Exists(Answer.objects.filter(respondent=OuterRef("pk"))))
    size = study.survey.block_size
    answers = {pk: size * blocks.get(pk, 0) for pk in answered.values_list("pk", flat=True)}
    # Other studies' respondents wait for each batch.
    for batch in batched_writes.batches(job, "Deleting answers", answers, total):
        with sql.writing():
            Answer.objects.filter(respondent__in=batch).delete()
    for batch in batched_writes.batches(job, "Deleting respondents", blocks, total):
        with sql.writing():
            delete_people(batch)
    sql.empty_log()
