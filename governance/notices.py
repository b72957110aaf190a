"""Mail the people whom a governance event concerns.

Each person gets a mail of their own, so none learns another's address.
"""

from collections.abc import Iterable
from typing import Any

from django.db.models import QuerySet

from studies import mail
from studies.models import Role, Study, User


def governors(study: Study, *, but: int | None = None) -> QuerySet[User]:
    """Return the governance staff, without the person whose own case it is."""
    staff = User.objects.filter(
        memberships__study=study, memberships__role=Role.GOVERNANCE, is_active=True
    )
    return (staff.exclude(pk=but) if but else staff).order_by("username")


def tell(people: Iterable[User], template: str, *, study: Study, **context: Any) -> None:
    """Mail each of `people` the template `governance/<template>.txt`."""
    to, name = [person.email for person in people], f"governance/{template}.txt"
    mail.send(study=study, to=to, template=name, context={"study": study, **context})
