"""Keep what outsiders can set off, mail above all, to a pace."""

from datetime import timedelta

from django.http import HttpRequest

from governance.public_forms import PublicRefusal
from studies import ratelimit
from studies.ratelimit import Pace

_WRITING = Pace("an applicant's writing", burst=20, every=timedelta(minutes=10))


def slow_writer(user_id: int) -> None:
    """Refuse an applicant who writes too often.

    Each submission, message and report of theirs mails the staff.
    """
    if not _WRITING.allows(user_id):
        raise PublicRefusal("access.sent_a_lot")


def slow_visitor(request: HttpRequest) -> None:
    """Refuse a public form that comes too often from one network address.

    A network address is never stored, so this count stays in the process's memory.
    """
    visitor = f"visitor {request.META['REMOTE_ADDR']}"
    if ratelimit.must_wait(visitor):
        raise PublicRefusal("access.many_forms")
    ratelimit.record_failure(visitor)
