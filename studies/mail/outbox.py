"""Look after mail that has not arrived, and delete what is kept of mail."""

import re
from collections.abc import Collection
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from studies import access, audit
from studies.jobs.chores import chore
from studies.mail import folder
from studies.models import Mail, Role, Study, User

MIND_MAIL = access.rule("look after the study’s mail", Role.LEAD)
KEPT = timedelta(days=30)


def mail_of(study: Study | None, by: User | None) -> QuerySet[Mail]:
    """Return one study's mail for its lead or, with no study, the site's for an administrator."""
    if study is not None:
        MIND_MAIL.require(by, study)
        return study.mail.all()
    access.require_administrator(by)
    return Mail.objects.all()


@transaction.atomic
def retry(*, study: Study | None, only: int | None = None, by: User | None) -> int:
    """Queue failed mail again, all of it or `only` one, and say how much."""
    failed = mail_of(study, by).filter(status=Mail.Status.FAILED)
    chosen = list((failed if only is None else failed.filter(pk=only)).select_for_update())
    for mail in chosen:
        mail.status, mail.attempts, mail.due_at = Mail.Status.WAITING, 0, timezone.now()
        mail.save()
        if mail.study is not None:
            audit.record("mail.retried", mail, study=mail.study, by=by)
    return len(chosen)


def erase(*, addresses: Collection[str], pages: Collection[str]) -> None:
    """Delete all mail that is to these addresses, names one, or links to one of these pages."""
    whole = [rf"(?<![\w.+-]){re.escape(address)}(?!\.?[\w-])" for address in addresses]
    if not (marks := [*whole, *map(re.escape, pages)]):
        return
    pattern = re.compile("|".join(marks), re.IGNORECASE)
    rows = Mail.objects.values_list("pk", "to", "body")
    found = [pk for pk, to, body in rows if pattern.search(f"{to} {body}")]
    Mail.objects.filter(pk__in=found).delete()
    transaction.on_commit(partial(folder.erase, pattern))


@chore
def forget_old_mail() -> None:
    """Delete old mail. A failed one keeps its body so that it can be retried, but not for ever."""
    ended = Mail.objects.exclude(status=Mail.Status.WAITING)
    ended.filter(due_at__lt=timezone.now() - KEPT).delete()
