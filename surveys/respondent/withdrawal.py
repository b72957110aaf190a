"""Delete everything that one respondent told the study."""

from django.db import transaction

from studies.models import Study
from surveys import keys, signals, sql
from surveys.assignment import leases, tallies
from surveys.assignment.places import Sample
from surveys.models import Answer, Respondent, Tombstone


def withdraw(*, study: Study, key: int) -> None:
    with transaction.atomic():
        sql.lock_survey(study.pk)
        if respondent := study.respondents.filter(pk=key).first():
            _give_back(respondent)
            finished = respondent.blocks.filter(is_finished=True).count()
            Tombstone.objects.create(pk=key, study=study, finished_blocks=finished)
            respondent.delete()
    signals.withdrawn.send(Respondent, study=study, exported_id=keys.exported_id(key))
    sql.empty_log()


def _give_back(respondent: Respondent) -> None:
    """Free their place, and take their answers off the tallies."""
    for block in respondent.blocks.filter(lease__isnull=False):
        leases.end(block.pk, is_finished=False)
    answered = respondent.answers.filter(status=Answer.Status.ANSWERED)
    for revision, weight in answered.values_list("revision", "block__weight"):
        tallies.remove([revision], weight)
    respondent.refresh_from_db()
    if respondent.place == Respondent.Place.HELD:
        Sample.of(respondent.study_id).shift(respondent.demographics or {}, -1)
