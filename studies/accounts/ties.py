"""What an account opens, which decides who may be handed a link into it."""

from studies.accounts.second_factor import devices
from studies.models import AuditEntry, Study, User


def reach_beyond(user: User, study: Study | None) -> bool:
    """Tell whether the account has, had or awaits anything but roles in this study.

    The past counts, because a removal can be undone and a grant renewed.
    """
    deeds = AuditEntry.objects.filter(actor=user).exclude(action="staff.invitation_declined")
    elsewhere = (
        user.memberships.exclude(study=study),
        user.former_roles.exclude(study=study),
        user.invitations.exclude(study=study),
        deeds.exclude(study=study),
    )
    as_applicant = (user.applications, user.signatures, user.grants)
    return user.is_superuser or any(rows.exists() for rows in (*elsewhere, *as_applicant))


def is_empty(user: User) -> bool:
    """Tell whether the account is only an address and a password, with which nothing was done."""
    has_more = reach_beyond(user, None) or devices.is_on(user)
    return user.is_active and user.username == user.email and not has_more


def is_unclaimed(user: User) -> bool:
    """Tell whether the account was made for someone who was removed before they ever came."""
    has_owner = user.has_usable_password() or user.last_login or user.email
    return not (has_owner or user.is_superuser or user.memberships.exists())
