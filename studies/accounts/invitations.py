"""Invite an existing account to a study's staff. It has no role there until its owner accepts."""

from collections.abc import Collection

from django.db import transaction

from studies import access, audit
from studies.accounts import account_mail, staff, ties
from studies.accounts.roles import in_words
from studies.errors import Refused
from studies.models import Invitation, Role, Study, User


def existing_account(*, username: str, email: str) -> User | None:
    """Return the account that a lead may mean. An address says more than a name, so it leads."""
    found = (email and staff.account_named(email)) or staff.account_named(username)
    return None if found is None or ties.is_unclaimed(found) else found


def obstacle_to(user: User, study: Study) -> str:
    """Return why the account cannot be invited, or nothing."""
    if access.roles_of(user, study):
        return f"{user} is on this study’s staff already."
    if not user.has_usable_password():
        # Whoever holds its welcome link could accept, and that may be another study's lead.
        return f"Nobody has chosen a password for {user} yet, so it cannot be invited."
    return ""


@transaction.atomic
def invite(*, study: Study, user: User, roles: Collection[Role], by: User) -> None:
    """Offer roles to an account, in place of any that were offered to it before."""
    staff.require_manager(by, study)
    if obstacle := obstacle_to(user, study):
        raise Refused(obstacle)
    offered = sorted(set(roles))
    earlier = study.staff_invitations.filter(user=user)
    if [each.roles for each in earlier] == [offered]:
        return
    earlier.delete()  # A page that shows the earlier roles must not accept these.
    study.staff_invitations.create(user=user, roles=offered, invited_by=by)
    audit.record("staff.invited", user, study=study, by=by, roles=", ".join(offered))
    if user.email:
        account_mail.send_slowly(
            user.email, "invited", study=study, person=user, lead=by, roles=in_words(offered)
        )


@transaction.atomic
def cancel(*, study: Study, user: User, by: User) -> None:
    staff.require_manager(by, study)
    if access.roles_of(user, study):
        raise Refused(f"{user} has accepted already. To remove them, open their page.")
    if study.staff_invitations.filter(user=user).delete()[0]:
        audit.record("staff.invitation_cancelled", user, study=study, by=by)


@transaction.atomic
def answer(*, invitation: Invitation, accepts: bool, by: User) -> None:
    """Accept or decline one's own invitation, and tell the lead who sent it."""
    study = Study.lock(invitation.study_id)
    if not by.invitations.filter(pk=invitation.pk).delete()[0]:
        raise Refused("That invitation is no longer open.")
    outcome = "accepted" if accepts else "declined"
    audit.record(f"staff.invitation_{outcome}", by, study=study, by=by)
    if accepts:
        staff.write_roles(study=study, user=by, roles=invitation.offered, by=invitation.invited_by)
    account_mail.send(
        invitation.invited_by.email, "answered", study=study, person=by, outcome=outcome
    )
