"""Copy withdrawals and closings from the database to the record, and repeat them the other way."""

from pathlib import Path

from django.db import DEFAULT_DB_ALIAS

from studies import closing
from studies.models import Study
from surveys import erasure_record
from surveys.erasure_record import Facts
from surveys.models import Survey, Tombstone
from surveys.respondent.withdrawal import withdraw


def note_all(*, folder: Path | None = None, using: str = DEFAULT_DB_ALIAS) -> None:
    """Add to the record whatever the database knows. It reads a database of any release.

    The file is written even if nothing is new, so that the disk does not tell when something was.
    """
    with erasure_record.adding(folder) as hashes:
        for salt, key, finished in tombstones(using):
            Facts(salt, hashes).add_withdrawal(key, finished)
        closed = Survey.objects.using(using).exclude(study__closed_on=None)
        for salt, closed_on, keep_until, is_deleted in closed.values_list(
            "salt", "study__closed_on", "study__keep_until", "study__is_forgotten"
        ):
            assert closed_on is not None
            assert keep_until is not None
            Facts(salt, hashes).add_closing(closed_on, keep_until)
            if is_deleted:
                Facts(salt, hashes).add_deletion()


def tombstones(using: str = DEFAULT_DB_ALIAS) -> list[tuple[str, int, int]]:
    """Return each tombstone as its study's salt, its key and its finished blocks."""
    stored = Tombstone.objects.using(using)
    return list(stored.values_list("study__survey__salt", "pk", "finished_blocks"))


def repeat(*, is_live: bool = True) -> int:
    """Do to the database all that the record holds, and return how many people withdrew.

    On the live site, a last day is the lead's to move, and a deletion the workers' to finish.
    """
    hashes, removed = erasure_record.read(), 0
    for study in Study.objects.exclude(survey=None).select_related("survey") if hashes else []:
        facts = Facts(study.survey.salt, hashes)
        keys = list(study.respondents.values_list("pk", flat=True))
        for key in filter(facts.has_withdrawn, keys):
            withdraw(study=study, key=key)
            removed += 1
        if facts.is_closed and not (is_live and study.closed_on):
            closing.close_again(study, closed_on=facts.closed_on(), keep_until=facts.keep_until())
        if facts.is_deleted:
            closing.forget_again(study, has_workers=is_live)
    return removed
