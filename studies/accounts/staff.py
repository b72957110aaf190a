"""Staff accounts: the roles that a lead gives, and administrators, whom the operator names."""

from collections.abc import Collection

from django.core.exceptions import ValidationError
from django.db import transaction

from studies import access, audit
from studies.accounts import password_links
from studies.errors import Refused
from studies.models import Role, Study, User


def account_named(name: str) -> User | None:
    """Return the active account with this username, or else with this confirmed address.

    Whoever signs up gets their confirmed address as a username, so no name that a lead types can
    lead to a stranger who chose it first.
    """
    accounts = User.objects.filter(is_active=True).order_by("pk")
    return (
        accounts.filter(username__iexact=name).first()
        or accounts.exclude(email="").filter(email__iexact=name).first()
    )


@transaction.atomic
def add(*, study: Study, username: str, roles: Collection[Role], by: User | None) -> User:
    """Give roles to an account. A new account has no password until its owner chooses one."""
    user = account_named(username) or _new_account(username)
    set_roles(study=study, user=user, roles=access.roles_of(user, study) | set(roles), by=by)
    return user


@transaction.atomic
def set_roles(*, study: Study, user: User, roles: Collection[Role], by: User | None) -> None:
    Study.lock(study.pk)
    if study.memberships.exists():
        access.MANAGE_STAFF.require(by, study)
    else:  # It is being founded.
        access.require_administrator(by)
    held = access.roles_of(user, study)
    if held == set(roles):
        return
    other_leads = study.memberships.filter(role=Role.LEAD).exclude(user=user)
    if Role.LEAD in held - set(roles) and not other_leads.exists():
        raise Refused("A study needs a lead. Give that role to someone else first.")
    study.memberships.filter(user=user).exclude(role__in=roles).delete()
    for role in set(roles) - held:
        study.memberships.create(user=user, role=role)
    audit.record("staff.roles_set", user, study=study, by=by, roles=", ".join(sorted(roles)))


@transaction.atomic
def add_administrator(*, username: str) -> User:
    """Make an account an administrator, creating it if need be. Only the operator does this."""
    user = account_named(username) or _new_account(username)
    if not user.is_superuser:
        if not user.has_usable_password():
            user.set_unusable_password()  # A new one voids any welcome link that a lead holds.
        user.is_superuser = True
        user.save()
        _record_everywhere("administrator.added", user)
    return user


@transaction.atomic
def remove_administrator(*, username: str) -> User:
    user = User.objects.filter(username__iexact=username, is_superuser=True).first()
    if user is None:
        raise Refused(f"{username!r} is not an administrator; `civiq admin list` shows who is.")
    user.is_superuser = False
    user.save()
    _record_everywhere("administrator.removed", user)
    return user


def see_faces_and_rows(study: Study) -> list[User]:
    """Return those who both check IDs at the desk and can read respondents' rows."""
    at_desk = User.objects.filter(memberships__study=study, memberships__role=Role.FIELD)
    return list(at_desk.filter(memberships__study=study, memberships__role=Role.RESEARCHER))


def may_welcome(user: User, study: Study) -> bool:
    """Tell whether this study's lead may be shown the account's welcome link.

    Whoever holds a welcome link can take the account, so it must open only this study.
    """
    if user.is_superuser:
        return False
    return not user.has_usable_password() and not user.memberships.exclude(study=study).exists()


def welcome_path(user: User) -> str:
    """Return the link at which a new member of staff chooses a password."""
    return password_links.path_for(user, "welcome")


def _record_everywhere(action: str, user: User) -> None:
    for study in Study.objects.all():
        audit.record(action, user, study=study, by=None)


def _new_account(username: str) -> User:
    if "@" in username:  # It would keep the address's owner from signing up.
        raise Refused(
            f"No account has the address {username}. Ask its owner to create one first, "
            "or choose a username without @."
        )
    user = User(username=username)
    user.set_unusable_password()
    try:
        user.full_clean()
    except ValidationError as error:
        raise Refused(
            f"{username!r} cannot be a username: use up to 150 letters, digits and .+-_ only."
        ) from error
    user.save()
    return user


def is_complete(study: Study) -> bool:
    """Tell whether there is someone for each step from an item to a release."""
    held = list(study.memberships.values_list("role", "user"))
    reviewers = {user for role, user in held if role in (Role.EDITOR, Role.EXPERT)}
    return len(reviewers) > 1 and {Role.RESEARCHER, Role.GOVERNANCE} <= {role for role, _ in held}
