"""Email. It is queued with the change that it tells of, and workers send it until it arrives."""

import logging
import smtplib
from collections.abc import Sequence
from datetime import timedelta
from email.utils import parseaddr
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.mail import EmailMessage, get_connection
from django.core.validators import validate_email
from django.db.models import QuerySet
from django.template import Context, Engine
from django.utils import timezone

from studies.models import Mail, Study
from studies.site_address import site

# Far longer than a slow server can take over one mail, given settings.EMAIL_TIMEOUT.
LEASE = timedelta(minutes=10)
FIRST_WAIT = timedelta(seconds=5)
LONGEST_WAIT = timedelta(hours=6)
MOST_ATTEMPTS = 16  # about a day in all
LONGEST_SUBJECT = 200

Status = Mail.Status

logger = logging.getLogger(__name__)


def send(*, study: Study | None, to: Sequence[str], template: str, context: dict[str, Any]) -> None:
    """Queue a mail for each address, from a text template whose first line is the subject."""
    addresses = {each.strip().lower(): each.strip() for each in to if each.strip()}
    if not addresses:  # A link in the template would load every page of the site for nothing.
        return
    values = Context({**context, "site": site()}, autoescape=False)
    text = Engine.get_default().get_template(template).render(values)
    subject, _, body = text.strip().partition("\n")
    subject = " ".join(subject.split())[:LONGEST_SUBJECT]
    Mail.objects.bulk_create(
        Mail(study=study, to=address, subject=subject, body=body.strip() + "\n")
        for address in addresses.values()
    )


def deliver_due() -> None:
    """Send the mail that is due. Any number of workers may do so at once."""
    due = Mail.objects.filter(status=Status.WAITING, due_at__lte=timezone.now())
    for mail in due.order_by("due_at", "pk"):
        if _claim(mail):
            _deliver(mail)


def _claim(mail: Mail) -> bool:
    """Put the mail off by a lease: others leave it alone, and it falls due again after a crash."""
    lease_until = timezone.now() + LEASE
    won = _unchanged(mail).update(attempts=mail.attempts + 1, due_at=lease_until)
    mail.attempts, mail.due_at = mail.attempts + 1, lease_until
    return bool(won)


def _unchanged(mail: Mail) -> QuerySet[Mail]:
    return Mail.objects.filter(pk=mail.pk, status=Status.WAITING, due_at=mail.due_at)


def _deliver(mail: Mail) -> None:
    try:
        validate_email(mail.to)
        with get_connection() as server:
            server.send_messages([_message(mail)])
            # Before the goodbye, which may fail although the server has taken the mail.
            _unchanged(mail).update(status=Status.SENT, body="", error="")
    except (OSError, ValueError, ValidationError) as error:
        _put_off(mail, error)


def _message(mail: Mail) -> EmailMessage:
    domain = parseaddr(settings.DEFAULT_FROM_EMAIL)[1].rpartition("@")[2]
    headers = {
        # The same at each attempt, so that a mailbox can drop a copy that a crash caused.
        "Message-ID": f"<{mail.pk}.{mail.created_at:%Y%m%d%H%M%S%f}@{domain}>",
        "Auto-Submitted": "auto-generated",
    }
    return EmailMessage(mail.subject, mail.body, to=[mail.to], headers=headers)


def _put_off(mail: Mail, error: Exception) -> None:
    cause, is_final = _diagnosis(error)
    if not is_final and mail.attempts < MOST_ATTEMPTS:
        wait = min(FIRST_WAIT * 2 ** (mail.attempts - 1), LONGEST_WAIT)
        _unchanged(mail).update(error=cause, due_at=timezone.now() + wait)
    elif _unchanged(mail).update(error=cause, status=Status.FAILED):
        logger.error("Mail %s was not sent. %s See %s/mail/.", mail.pk, cause, site())


def _diagnosis(error: Exception) -> tuple[str, bool]:
    """Return what went wrong, and whether waiting is of no use."""
    if isinstance(error, ValidationError):
        return "This is not an email address.", True
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        error = smtplib.SMTPDataError(*next(iter(error.recipients.values())))
    if isinstance(error, smtplib.SMTPResponseException):
        said = error.smtp_error
        said = said.decode(errors="replace") if isinstance(said, bytes) else said
        # A refused password or sender is the operator's to mend, and the mail waits for that.
        is_final = isinstance(error, smtplib.SMTPDataError) and error.smtp_code >= 500
        return f"The mail server said: {error.smtp_code} {said.rstrip('.')}.", is_final
    cause = getattr(error, "strerror", None) or str(error)
    return f"It could not be handed over: {cause.rstrip('.')}.", False
