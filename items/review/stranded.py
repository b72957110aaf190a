"""Keep every item in somebody's queue when the staff change."""

from django.db import transaction
from django.db.models import Q, QuerySet

from items import access
from items.kinds import KINDS
from items.models import Item
from items.review import next_editor
from items.review.models import Claim
from studies import audit
from studies.models import Role, Study


@transaction.atomic
def free(study: Study) -> None:
    """Give everyone the items that wait for, or are claimed by, someone who cannot take them."""
    editors = access.editors_of(study)
    experts = study.memberships.filter(role=Role.EXPERT).values("user")
    kinds = [name for name, kind in KINDS.items() if kind.needs_expert]
    awaits_expert = Q(status__in=Item.SECOND_ROUND, kind__in=kinds, has_expert=False)
    assigned = study.items.filter(lane=Item.Lane.ASSIGNEE)
    stuck = assigned.filter(~Q(assignee__in=editors) | awaits_expert & ~Q(assignee__in=experts))
    # Waiting for an item could deadlock with a decision on it. The chore takes up any that is left.
    for item in stuck.select_for_update(skip_locked=True):
        audit.record("item.freed", item, study=study, by=None, waited_for=str(item.assignee))
        next_editor.unassign(item)
    claims = Claim.objects.filter(item__study=study)
    claims.exclude(editor__in=editors).delete()
    claims.filter(item__lane=Item.Lane.EXPERT).exclude(editor__in=experts).delete()


def free_everywhere() -> None:
    """Free what was sent to an editor in the very moment of their removal, or before an upgrade."""
    waiting = Item.objects.filter(assignee__isnull=False).values("study")
    for study in Study.objects.filter(pk__in=waiting):
        free(study)


def short_of_staff(study: Study) -> QuerySet[Item]:
    """Return the items whose second round none of the present editors can do.

    They wait for the lead to add someone, and need no further step once that is done.
    """
    editors = list(access.editors_of(study).values_list("pk", flat=True)[:2])
    free_items = study.items.filter(is_held=False, assignee=None)
    stuck = Q(pk=None)
    if not study.memberships.filter(role=Role.EXPERT).exists():
        stuck |= Q(lane=Item.Lane.EXPERT)
    elif len(experts := study.memberships.filter(role=Role.EXPERT)) == 1:
        # They gave the first approval before they were made an expert.
        stuck |= Q(lane=Item.Lane.EXPERT, first_editor=experts[0].user_id)
    if not editors:
        stuck |= Q(lane=Item.Lane.SECOND_EDITOR)
    elif len(editors) == 1:
        stuck |= Q(lane=Item.Lane.SECOND_EDITOR, first_editor=editors[0])
    return free_items.filter(stuck)
