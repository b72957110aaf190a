"""The address at which a member of staff hears of requests."""

from django.core.exceptions import PermissionDenied
from django.db import transaction

from studies import audit, mail
from studies.models import Study, User


def is_staff(user: User) -> bool:
    return user.is_superuser or user.memberships.exists()


@transaction.atomic
def set_email(*, email: str, by: User) -> None:
    """People set only their own. A first mail shows them that it works."""
    if not is_staff(by):
        raise PermissionDenied("Only a study’s staff set their email address here.")
    if not User.objects.filter(pk=by.pk).exclude(email=email).update(email=email):
        return
    by.email = email
    for study in Study.objects.filter(memberships__user=by).distinct():
        audit.record("staff.email_set" if email else "staff.email_removed", by, study=study, by=by)
    mail.send(study=None, to=[email], template="studies/mail_address_set.txt", context={"user": by})
