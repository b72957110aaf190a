"""Lease a block while someone works on it, and give back what went unused when the lease ends.

Call these with the survey locked.
"""

import random
from datetime import UTC, timedelta

from django.db import transaction
from django.utils import timezone

from surveys import keys, sql
from surveys.assignment import tallies
from surveys.assignment.places import Sample
from surveys.models import Block, Lease, Respondent

LEASE = timedelta(minutes=20)
Place = Respondent.Place
TAKEN = (Place.RESERVED, Place.HELD)


def start(block_id: int, *, is_first: bool) -> None:
    """Lease a block from now. `is_first` says that it has just been handed out."""
    sql.run(
        "INSERT INTO surveys_lease (id, block_id, expires_at, is_first) VALUES (%s, %s, %s, %s)",
        keys.random_key(),
        block_id,
        sql.moment(timezone.now() + LEASE),
        is_first,
    )


def reserve_place(respondent: Respondent, sample: Sample) -> bool:
    """Reserve a place in each of the respondent's levels, unless they have one already.

    Return False where a hard quota on one of their levels is full.
    """
    if respondent.place in TAKEN:
        return True
    if not sample.has_room_for(respondent.demographics or {}):
        return False
    sample.shift(respondent.demographics or {}, 1)
    _set_place(respondent, Place.RESERVED)
    return True


def revive(block_id: int) -> None:
    """Lease a block again whose lease ran out. Late answers are welcome, quota or no quota."""
    block = Block.objects.select_related("respondent", "wave").get(pk=block_id)
    respondent = block.respondent
    if not block.wave.is_pilot and not reserve_place(respondent, Sample.of(respondent.study_id)):
        _set_place(respondent, Place.OVER_QUOTA)
    tallies.add(_unanswered(block_id), block.weight, random.Random())
    start(block_id, is_first=False)


def end(block_id: int, *, is_finished: bool) -> None:
    """End a block's lease, take its unanswered items off the tallies, and settle the place."""
    ((weight, respondent_id, place, expires_at, is_first),) = sql.rows(
        "SELECT b.weight, r.id, r.place, l.expires_at, l.is_first FROM surveys_block b"
        " JOIN surveys_respondent r ON r.id = b.respondent_id"
        " JOIN surveys_lease l ON l.block_id = b.id WHERE b.id = %s",
        block_id,
    )
    tallies.remove(_unanswered(block_id), weight)
    sql.run("DELETE FROM surveys_lease WHERE block_id = %s", block_id)
    if is_finished:
        began = expires_at.replace(tzinfo=UTC) - LEASE
        seconds = max(round((timezone.now() - began).total_seconds()), 0) if is_first else None
        statement = "UPDATE surveys_block SET is_finished = %s, seconds = %s WHERE id = %s"
        sql.run(statement, True, seconds, block_id)
    if place == Place.RESERVED:
        (respondent,) = sql.every(Respondent, "surveys_respondent WHERE id = %s", respondent_id)
        _settle_place(respondent, block_id, is_finished)


def expire(study_id: int) -> None:
    """End every lease of the study that has run out."""
    for (block_id,) in sql.rows(
        "SELECT l.block_id FROM surveys_lease l WHERE l.expires_at < %s AND %s = (SELECT w.study_id"
        " FROM surveys_block b JOIN surveys_wave w ON w.id = b.wave_id WHERE b.id = l.block_id)",
        sql.moment(timezone.now()),
        study_id,
    ):
        end(block_id, is_finished=False)


def expire_everywhere() -> None:
    """End the lapsed leases of every study, taking each survey's lock itself.

    A lease holds a time of day, so it must go even when nobody arrives to end it.
    """
    lapsed = Lease.objects.filter(expires_at__lt=timezone.now())
    for study_id in set(lapsed.values_list("block__wave__study", flat=True)):
        with transaction.atomic():
            sql.lock_survey(study_id)
            expire(study_id)


def _settle_place(respondent: Respondent, block_id: int, is_finished: bool) -> None:
    given = "SELECT 1 FROM surveys_answer WHERE block_id = %s AND status <> 'pending' LIMIT 1"
    if is_finished or sql.rows(given, block_id):
        _set_place(respondent, Place.HELD)
    else:
        Sample.of(respondent.study_id).shift(respondent.demographics or {}, -1)
        _set_place(respondent, Place.NONE)


def _set_place(respondent: Respondent, place: Place) -> None:
    respondent.place = place
    sql.run("UPDATE surveys_respondent SET place = %s WHERE id = %s", place.value, respondent.pk)


def _unanswered(block_id: int) -> list[int]:
    statement = (
        "SELECT revision_id FROM surveys_answer WHERE block_id = %s AND status <> 'answered'"
    )
    return [revision for (revision,) in sql.rows(statement, block_id)]
