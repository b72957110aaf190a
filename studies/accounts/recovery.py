"""Help someone who has lost their password or their second factor.

A helper changes nothing in the account. They cause a link to be made, and its owner uses it. The
link is mailed to the owner wherever that is possible. A lead is shown it only where holding it
could win them nothing outside their study, no vote in governance and no further sight of data.
A link for the second factor also asks for the password, so it never opens an account alone.
"""

from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum

from django.core import signing
from django.db import transaction
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from studies import access, audit
from studies.accounts import account_mail, addresses, ties, tokens
from studies.accounts.roles import in_words
from studies.accounts.second_factor import devices
from studies.errors import Refused
from studies.models import Role, Study, User
from studies.ratelimit import Pace

# These roles show nothing that a lead cannot see.
SEE_NO_MORE = frozenset({Role.EDITOR, Role.EXPERT})
# Each holder of these is a check on the lead, even if the lead holds the role too.
INDEPENDENT = frozenset({Role.LEAD, Role.GOVERNANCE})
TRIES = Pace("passwords at a recovery link", burst=10, every=timedelta(minutes=1))


class Lost(StrEnum):
    PASSWORD = "password"
    SECOND_FACTOR = "second_factor"

    @property
    def words(self) -> str:
        return self.replace("_", " ")


@dataclass(frozen=True)
class Case:
    """Who lost what, and who helps: a study's lead or, with no study, an administrator."""

    lost: Lost
    user: User
    study: Study | None
    helper: User

    @property
    def is_mailed(self) -> bool:
        """Whether the link goes to the owner's address. If not, the helper passes it on."""
        if not self.user.email:
            return False
        return account_mail.has_server() or bool(self._obstacle_to_showing())

    @property
    def obstacle(self) -> str:
        """Why this helper can cause no link to be made, or nothing."""
        if obstacle := self._obstacle_to_helping():
            return obstacle
        if not self.user.email and (reason := self._obstacle_to_showing()):
            return f"{self.user} has no confirmed address, and you may not hold the link: {reason}"
        return ""

    def allows(self, *, is_mailed: bool) -> bool:
        """Tell whether a link that was mailed, or shown, could also be made now."""
        return not (self._obstacle_to_helping() or (not is_mailed and self._obstacle_to_showing()))

    def _obstacle_to_helping(self) -> str:
        user, study = self.user, self.study
        if user == self.helper:
            return "Change your own sign-in on your account’s page."
        if not (user.is_active and user.has_usable_password()):
            return f"{user} has not chosen a password yet."
        if self.lost is Lost.SECOND_FACTOR and not devices.is_on(user):
            return f"{user} does not use two-factor sign-in."
        if study is None:
            return "" if self.helper.is_superuser else "Only an administrator can do this."
        leads = access.MANAGE_STAFF.admits(access.roles_of(self.helper, study))
        if not (leads and access.roles_of(user, study)):
            return "Only a lead of one of their studies can do this."
        if self.lost is Lost.SECOND_FACTOR and ties.reach_beyond(user, study):
            return (
                "This account is used for more than this study, so ask one of the site’s "
                "administrators, who can mail them a link."
            )
        return ""

    def _obstacle_to_showing(self) -> str:
        if self.study is None:
            return "an administrator has no way into a study."
        if ties.reach_beyond(self.user, self.study):
            return "this account is used for more than this study."
        if self.lost is Lost.SECOND_FACTOR:
            return ""
        # Former roles count, or a lead could take a role away, reset, and give it back.
        former = self.user.former_roles.filter(study=self.study).values_list("role", flat=True)
        ever = access.roles_of(self.user, self.study) | set(map(Role, former))
        open_to_helper = (SEE_NO_MORE | access.roles_of(self.helper, self.study)) - INDEPENDENT
        if guarded := ever - open_to_helper:
            return f"it would let you act as someone who has or had the role {in_words(guarded)}."
        return ""


@transaction.atomic
def start(*, lost: Lost, user: User, study: Study | None, by: User) -> str | None:
    """Make a link. Return its path for the helper to pass on, or None if it was mailed."""
    if study is None:
        access.require_administrator(by)
    else:
        access.MANAGE_STAFF.require(by, study)
    case = Case(lost, user, study, by)
    if obstacle := case.obstacle:
        raise Refused(obstacle)
    is_mailed = case.is_mailed
    sealed = [lost, user.pk, study and study.pk, by.pk, is_mailed, _state(case)]
    path = reverse("recover", args=[signing.dumps(sealed, salt="recovery")])
    action = f"account.{lost}_link_{'mailed' if is_mailed else 'shown'}"
    if study is None:
        audit.record_of_staff(action, user, by=by)
    else:
        audit.record(action, user, study=study, by=by)
    if is_mailed:
        account_mail.send_slowly(user.email, "recover", case=case, path=path)
        return None
    overseers = User.objects.filter(memberships__study=study, memberships__role__in=INDEPENDENT)
    for person in {user, *overseers} - {by}:
        account_mail.send(person.email, "link_shown", case=case)
    return path


def read(token: str) -> Case:
    """Return a link's case, unless it is spent or its maker could no longer make it."""
    lost, user, study, helper, is_mailed, state = addresses.read_link(token, "recovery")
    people = User.objects.in_bulk([user, helper])
    if len(people) < 2:
        raise Refused(addresses.SPENT)
    case = Case(Lost(lost), people[user], Study.objects.filter(pk=study).first(), people[helper])
    if not (constant_time_compare(state, _state(case)) and case.allows(is_mailed=is_mailed)):
        raise Refused(addresses.SPENT)
    return case


def finish(*, token: str, password: str) -> User:
    """Use a link. `password` is the new one or, for a lost second factor, the present one."""
    case = read(token)
    if case.lost is Lost.SECOND_FACTOR:
        if not TRIES.allows(case.user.pk):
            raise Refused("There were many wrong passwords. Wait a minute, then try again.")
        if not case.user.check_password(password):
            raise Refused("That is not your password.")
    with transaction.atomic():
        user = User.objects.select_for_update(no_key=True).get(pk=case.user.pk)
        read(token)  # It may have been used while the password was checked.
        if case.lost is Lost.SECOND_FACTOR:
            devices.turn_off(user=user, by=user)
        else:
            user.set_password(password)
            user.save(update_fields=["password"])
            tokens.revoke_all(by=user)
            audit.record_of_account("account.password_reset", by=user)
        account_mail.send(user.email, "recovered", case=case)
    return user


def _state(case: Case) -> str:
    """Return a digest of what, once changed, ends a link."""
    user = case.user
    secret = user.password if case.lost is Lost.PASSWORD else devices.app_secret(user)
    said = f"{secret} {user.email} {user.link_salt}"
    return salted_hmac("recovery", said, algorithm="sha256").hexdigest()[:24]
