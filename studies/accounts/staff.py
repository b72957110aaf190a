"""Staff accounts: the roles that a lead gives, and administrators, whom the operator names."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.text import slugify

from studies import access, audit
from studies.accounts import account_mail, password_links, ties, welcome
from studies.errors import Refused
from studies.models import Role, Study, User

UNDO_WITHIN = timedelta(days=30)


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
def add(
    *, study: Study, username: str, roles: Collection[Role], email: str = "", by: User | None
) -> User:
    """Give roles to an account. A new account has no password until its owner chooses one.

    A new account's welcome link is mailed to `email`. A lead cannot add an account that someone
    outside the study owns, and invites it instead.
    """
    require_manager(by, study)
    known = account_named(username)
    user = known or _new_account(username)
    is_new = known is None or ties.is_unclaimed(user)
    if not is_new:
        _require_consent(user, study, by)
    elif known:  # The name passes to a new person, whom no earlier study may claim.
        user.former_roles.all().delete()
    held = access.roles_of(user, study)
    if known and not held and not user.has_usable_password():
        password_links.void(user)  # Another study's lead may hold one.
    write_roles(study=study, user=user, roles=held | set(roles), by=by)
    if is_new:
        _send_welcome(user, study, email)
    return user


@transaction.atomic
def set_roles(*, study: Study, user: User, roles: Collection[Role], by: User | None) -> None:
    """Change a member's roles. With no roles, they leave the study."""
    require_manager(by, study)
    if roles:
        _require_consent(user, study, by)
    write_roles(study=study, user=user, roles=roles, by=by)


def require_manager(by: User | None, study: Study) -> None:
    """Take the study's lock, and refuse anyone who may not manage its staff."""
    Study.lock(study.pk)
    if study.memberships.exists():
        access.MANAGE_STAFF.require(by, study)
    else:  # It is being founded.
        access.require_administrator(by)


def write_roles(*, study: Study, user: User, roles: Collection[Role], by: User | None) -> None:
    """Store and audit someone's roles. The caller holds the study's lock, and has checked `by`."""
    held = access.roles_of(user, study)
    if held == set(roles):
        return
    lost, now = held - set(roles), timezone.now()
    other_leads = study.memberships.filter(role=Role.LEAD).exclude(user=user)
    if Role.LEAD in lost and not other_leads.exists():
        raise Refused("A study needs a lead. Give that role to someone else first.")
    for role in lost:
        study.former_roles.create(user=user, role=role, ended_at=now)
    for role in set(roles) - held:
        study.memberships.create(user=user, role=role)
    # This comes second, since review then frees the items that their new roles cannot take.
    study.memberships.filter(user=user, role__in=lost).delete()
    study.staff_invitations.filter(user=user).delete()
    if not roles:
        password_links.void(user)
    if Role.LEAD in lost:
        _take_back_from(user, study)
    audit.record("staff.roles_set", user, study=study, by=by, roles=", ".join(sorted(roles)))


@dataclass(frozen=True)
class Removal:
    user: User
    roles: list[Role]
    at: datetime


def removals(study: Study) -> list[Removal]:
    """Return the removals that can still be undone, the latest first."""
    rows = study.former_roles.filter(ended_at__gt=timezone.now() - UNDO_WITHIN)
    rows = rows.filter(user__is_active=True).exclude(user__memberships__study=study)
    latest: dict[User, Removal] = {}
    for row in rows.select_related("user").order_by("-ended_at"):
        removal = latest.setdefault(row.user, Removal(row.user, [], row.ended_at))
        if row.ended_at == removal.at:
            removal.roles.append(Role(row.role))
    return list(latest.values())


@transaction.atomic
def undo_removal(*, study: Study, user: User, by: User | None) -> None:
    """Give back the roles with which someone left. Their earlier links stay void."""
    require_manager(by, study)
    if access.roles_of(user, study):
        return
    removal = next((each for each in removals(study) if each.user == user), None)
    if removal is None:
        raise Refused("This removal can no longer be undone. Add the person again instead.")
    audit.record("staff.removal_undone", user, study=study, by=by)
    write_roles(study=study, user=user, roles=removal.roles, by=by)
    if may_welcome(user, study):
        welcome.mail_link(user, study)


@transaction.atomic
def welcome_again(*, study: Study, user: User, email: str, by: User | None) -> None:
    """Void a newcomer's welcome links, and mail a new one if there is an address."""
    require_manager(by, study)
    if not (access.roles_of(user, study) and may_welcome(user, study)):
        raise Refused(f"{user} no longer needs a welcome link from this study.")
    password_links.void(user)
    _send_welcome(user, study, email)
    audit.record("staff.welcome_renewed", user, study=study, by=by)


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
    return not user.has_usable_password() and not ties.reach_beyond(user, study)


def welcome_path(user: User) -> str:
    """Return the link at which a new member of staff chooses a password."""
    return password_links.path_for(user, "welcome")


def _require_consent(user: User, study: Study, by: User | None) -> None:
    """Refuse to give roles to an outsider's account. Only the operator may, who holds it anyway."""
    if by not in (None, user) and not access.roles_of(user, study):
        raise Refused(f"{user} is not on this study’s staff, and must accept an invitation first.")


def _send_welcome(user: User, study: Study, email: str) -> None:
    if email:
        account_mail.slow(email)
    user.unconfirmed_email = email
    user.save(update_fields=["unconfirmed_email"])
    welcome.mail_link(user, study)


def _take_back_from(lead: User, study: Study) -> None:
    """End the ways in that a departing lead has seen or offered."""
    study.staff_invitations.filter(invited_by=lead).delete()
    for member in User.objects.filter(memberships__study=study).distinct():
        if may_welcome(member, study):
            password_links.void(member)
            welcome.mail_link(member, study)


def _record_everywhere(action: str, user: User) -> None:
    for study in Study.objects.all():
        audit.record(action, user, study=study, by=None)


def _new_account(username: str) -> User:
    if "@" in username:  # It would keep the address's owner from signing up.
        raise Refused(
            f"No account has the address {username}. To make a new account, "
            "choose a username without @."
        )
    user = User(username=username)
    user.set_unusable_password()
    try:
        user.full_clean()
    except ValidationError as error:
        raise Refused(_why_not(username)) from error
    user.save()
    return user


def validate_username(name: str) -> None:
    """Refuse, as a form's field does, a name that no account can have."""
    try:
        User.username_validator(name)
    except ValidationError as error:
        raise ValidationError(_why_not(name)) from error


def _why_not(username: str) -> str:
    said = f"{username!r} cannot be a username: use up to 150 letters, digits and .+-_ only."
    if re.search(r"\s", username) and (joined := slugify(username, allow_unicode=True)):
        return f"{said} Try {joined.replace('-', '.')}, with no space."
    return said


def is_complete(study: Study) -> bool:
    """Tell whether there is someone for each step from an item to a release."""
    return not still_needed(study)


def still_needed(study: Study) -> list[str]:
    """Return, in words, whom the study lacks for the steps from an item to a release."""
    held = list(study.memberships.values_list("role", "user"))
    reviewers = {user for role, user in held if role in (Role.EDITOR, Role.EXPERT)}
    filled = {role for role, _ in held}
    lacks = {
        "two editors or subject experts, to approve items": not reviewers,
        "a second editor or subject expert, to approve items": len(reviewers) == 1,
        "a researcher, to weigh the answers": Role.RESEARCHER not in filled,
        "someone for governance, to decide what is published": Role.GOVERNANCE not in filled,
    }
    return [who for who, is_lacking in lacks.items() if is_lacking]
