"""Mail about an account. It belongs to no study, so no lead sees its address on the mail page."""

from datetime import timedelta
from typing import Any

from studies import mail
from studies.errors import Refused
from studies.mail import folder
from studies.models import Study
from studies.ratelimit import Pace

PER_MAILBOX = Pace("links to a mailbox", burst=3, every=timedelta(minutes=20))
PER_SITE = Pace("links to anyone", burst=100, every=timedelta(seconds=30))


def has_server() -> bool:
    """Tell whether mail reaches people, and is not just saved in a folder."""
    return folder.folder_in_use() is None


def slow(email: str) -> None:
    """Refuse to go on if this mailbox, or the whole site, has had too many links just now."""
    # Many providers deliver a.b+c@ to ab@, which would otherwise get around the pace.
    name, _, host = email.rpartition("@")
    mailbox = f"{name.partition('+')[0].replace('.', '')}@{host}"
    if not PER_MAILBOX.allows(mailbox):
        raise Refused(
            "Several links went to this address just now. "
            "Look for them, also among spam, or try again in 20 minutes."
        )
    if not PER_SITE.allows():
        raise Refused("Many people are asking for links just now. Try again in a minute.")


def send(to: str, template: str, *, listed_in: Study | None = None, **context: Any) -> None:
    """Queue a mail, unless `to` is empty. `listed_in` shows its fate on that study's mail page."""
    if to:
        name = f"studies/accounts/mail/{template}.txt"
        mail.send(study=listed_in, to=[to], template=name, context=context)


def send_slowly(to: str, template: str, **context: Any) -> None:
    slow(to)
    send(to, template, **context)
