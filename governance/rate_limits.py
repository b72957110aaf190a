"""Keep what outsiders can set off, mail above all, to a pace."""

from datetime import timedelta

from django.http import HttpRequest

from studies import ratelimit
from studies.errors import Refused
from studies.ratelimit import Pace

_WRITING = Pace("an applicant's writing", burst=20, every=timedelta(minutes=10))


def slow_writer(user_id: int) -> None:
    """Refuse an applicant who writes too often.

    Each submission, message and report of theirs mails the staff.
    """
    if not _WRITING.allows(user_id):
        raise Refused("You have sent a lot in a short time. Try again in ten minutes.")


def slow_visitor(request: HttpRequest) -> None:
    """Refuse a public form that comes too often from one network address.

    A network address is never stored, so this count stays in the process's memory.
    """
    visitor = f"visitor {request.META['REMOTE_ADDR']}"
    if ratelimit.must_wait(visitor):
        raise Refused("Too many forms came from your network. Wait a few seconds, then try again.")
    ratelimit.record_failure(visitor)
