"""Choose which item an editor gets next. Items nearest to approval come first."""

from collections.abc import Collection
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from items import access
from items.models import Item
from items.review import next_editor, steps
from items.review.models import Claim, Skip, Step
from studies import audit
from studies.access import roles_of
from studies.models import Role, Study, User

CLAIM = timedelta(minutes=10)
SKIP = timedelta(hours=12)
MOST_COUNTED = 1000


@transaction.atomic
def draw(*, study: Study, editor: User, besides: Collection[int] = ()) -> Item | None:
    """Claim the editor's next item. `besides` are those already on their screen."""
    access.REVIEW.require(editor, study)
    Study.lock(study.pk)
    for lane in _free_lanes(study, editor):
        if item := lane.exclude(pk__in=besides).order_by("first_editor", "rank", "pk").first():
            claim(item=item, editor=editor)
            return item
    return None


def claim(*, item: Item, editor: User) -> None:
    """Keep an item out of other editors' queues for a while."""
    until = timezone.now() + CLAIM
    Claim.objects.update_or_create(item=item, defaults={"editor": editor, "until": until})


def renew(*, item_ids: Collection[int], editor: User) -> None:
    """Extend an editor's claims on the items that they still have on screen."""
    Claim.objects.filter(item__in=item_ids, editor=editor).update(until=timezone.now() + CLAIM)


@transaction.atomic
def skip(*, item: Item, by: User) -> None:
    """Give up an editor's claim on an item, and keep it out of their queue for a while."""
    access.REVIEW.require(by, item.study)
    item = Item.objects.select_for_update().get(pk=item.pk)
    Claim.objects.filter(item=item, editor=by).delete()
    is_theirs = not next_editor.obstacle(item=item, editor=by, roles=roles_of(by, item.study))
    if not is_theirs or skips(study=item.study, editor=by).filter(item=item).exists():
        return
    steps.begin(item, Step.Action.SKIP, by=by)
    audit.record("item.skipped", item, study=item.study, by=by)
    Skip.objects.update_or_create(item=item, editor=by, defaults={"until": timezone.now() + SKIP})


def skips(*, study: Study, editor: User) -> QuerySet[Skip]:
    """Return the editor's skips that have not run out."""
    return Skip.objects.filter(item__study=study, editor=editor, until__gt=timezone.now())


def waiting(*, study: Study, editor: User) -> dict[Item.Lane, int]:
    """Count the items that the editor could take in each lane, up to `MOST_COUNTED`."""
    return {lane: items[:MOST_COUNTED].count() for lane, items in _lanes(study, editor).items()}


def left(*, study: Study, editor: User) -> int:
    """Count the items that `draw` would still give the editor, up to `MOST_COUNTED`."""
    count = 0
    for lane in _free_lanes(study, editor):
        count += lane[: MOST_COUNTED - count].count()
    return count


def _free_lanes(study: Study, editor: User) -> list[QuerySet[Item]]:
    now = timezone.now()
    claimed = Claim.objects.filter(item=OuterRef("pk"), until__gt=now).exclude(editor=editor)
    skipped = Skip.objects.filter(item=OuterRef("pk"), editor=editor, until__gt=now)
    lanes = _lanes(study, editor).values()
    return [lane.filter(~Exists(claimed), ~Exists(skipped)) for lane in lanes]


def _lanes(study: Study, editor: User) -> dict[Item.Lane, QuerySet[Item]]:
    items = study.items.filter(is_held=False)
    # A list of colleagues can be looked up in the index; "anyone but me" would be a scan.
    colleagues = User.objects.exclude(pk=editor.pk).values("pk")
    second = items.filter(assignee=None, first_editor__in=colleagues)
    lanes = {
        Item.Lane.ASSIGNEE: items.filter(assignee=editor),
        Item.Lane.EXPERT: second,
        Item.Lane.SECOND_EDITOR: second,
        Item.Lane.ANY_EDITOR: items.filter(assignee=None, first_editor=None),
    }
    if Role.EXPERT not in roles_of(editor, study):
        del lanes[Item.Lane.EXPERT]
    return {lane: found.filter(lane=lane) for lane, found in lanes.items()}
