"""Define who may do what with items."""

from django.db.models import QuerySet

from studies.access import rule
from studies.models import Role, Study, User

READ = rule("read items", Role.LEAD, Role.EDITOR, Role.EXPERT, Role.RESEARCHER, Role.GOVERNANCE)
WRITE = rule("write or import items", Role.LEAD, Role.EDITOR, Role.EXPERT)
EXPORT = rule("export items", Role.LEAD, Role.EDITOR, Role.EXPERT, Role.RESEARCHER)
CURATE = rule("change topics and sources", Role.LEAD, Role.EDITOR, Role.EXPERT)
VET = rule("vet a knowledge theme", Role.EXPERT)
SET_QUOTAS = rule("set quotas", Role.LEAD)
SET_GRID = rule("change the grid of dilemmas", Role.LEAD)
ASK_MODELS = rule("put work to a model", Role.LEAD, Role.EDITOR, Role.EXPERT)
REVIEW = rule("review items", Role.EDITOR, Role.EXPERT)
OVERSEE = rule("oversee the review", Role.LEAD)


def editors_of(study: Study) -> QuerySet[User]:
    """Return everyone who may review its items."""
    held = study.memberships.filter(role__in=REVIEW.roles)
    return User.objects.filter(pk__in=held.values("user")).order_by("username")
