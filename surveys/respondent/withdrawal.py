"""Delete everything that one respondent told the study."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction

from studies.models import Study
from surveys import erasure_record, keys, signals, sql
from surveys.assignment import leases, tallies
from surveys.assignment.places import Sample
from surveys.erasure_record import Facts
from surveys.models import Answer, Respondent, Tombstone

_TOMBSTONE = "surveys_tombstone WHERE id = %s AND study_id = %s"


def withdraw(*, study: Study, key: int) -> None:
    """Delete the respondent and every stored copy of their rows. Any other key changes nothing.

    A withdrawal that was cut off before it reached the record is finished.
    """
    with transaction.atomic():
        sql.lock_survey(study.pk)
        if respondent := study.respondents.filter(pk=key).first():
            _give_back(respondent)
            # After a restore, the record can know of more blocks than the database does.
            finished = max(
                respondent.blocks.filter(is_finished=True).count(),
                _recorded(study).finished_blocks(key),
            )
            Tombstone.objects.update_or_create(
                pk=key, study=study, defaults={"finished_blocks": finished}
            )
            respondent.delete()
        elif (blocks := blocks_elsewhere(key)) is not None:
            Tombstone.objects.get_or_create(
                pk=key, study=study, defaults={"finished_blocks": blocks}
            )
    tombstone = study.tombstones.filter(pk=key).first()
    if tombstone is None or (respondent is None and _recorded(study).has_withdrawn(key)):
        return
    with erasure_record.adding() as hashes:
        Facts(study.survey.salt, hashes).add_withdrawal(key, tombstone.finished_blocks)
    signals.withdrawn.send(Respondent, study=study, exported_id=keys.exported_id(key))
    sql.empty_log()


def blocks_elsewhere(key: int) -> int | None:
    """Count the finished blocks of someone whom a restore set aside; None if it did not."""
    replies: list[tuple[Any, Any]] = signals.sought.send(Respondent, key=key)
    return max((int(blocks) for _, blocks in replies if blocks is not None), default=None)


def withdrawn_among(study: Study, keys: Iterable[int]) -> set[int]:
    """Return the keys of those who have withdrawn, even if a restore has lost their tombstones."""
    recorded, buried = _recorded(study), set(study.tombstones.values_list("pk", flat=True))
    return {key for key in keys if key in buried or recorded.has_withdrawn(key)}


def tombstone_of(study: Study, key: int) -> Tombstone | None:
    """Return what is left of someone who withdrew, or None for anyone else.

    A tombstone that was lost with the database is put back, so that their coins are in the books.
    """
    for tombstone in sql.every(Tombstone, _TOMBSTONE, key, study.pk):
        return tombstone
    if not (recorded := _recorded(study)).has_withdrawn(key):
        return None
    blocks = {"finished_blocks": recorded.finished_blocks(key)}
    return Tombstone.objects.get_or_create(pk=key, study=study, defaults=blocks)[0]


def _recorded(study: Study) -> Facts:
    return Facts(study.survey.salt, erasure_record.read())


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
