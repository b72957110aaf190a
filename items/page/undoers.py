"""Say who may undo a decision: whoever made it, while they hold the role for it, or a lead."""

from items import access
from studies.access import Rule
from studies.models import Role, User


def not_theirs(*, maker: User | None, rule: Rule, user: User, roles: frozenset[Role]) -> str:
    """Return who can undo a decision that `rule` governs, or "" if this person can."""
    if access.OVERSEE.admits(roles) or (maker == user and rule.admits(roles)):
        return ""
    who = f"{maker} or a lead" if maker and maker != user else "a lead"
    return f"Only {who} can undo this."
