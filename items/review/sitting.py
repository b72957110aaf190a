"""Tell an editor how far they have come today, and what they decided last."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from django.db.models import QuerySet
from django.utils import timezone

from items.review import queue, steps
from items.review.models import Review, Step
from studies.models import Study, User

# The screen leads back this far. Earlier steps are undone from the item's own page.
REMEMBERED = timedelta(hours=24)
DECISIONS = (Step.Action.APPROVE, Step.Action.REJECT, Step.Action.SEND_BACK, Step.Action.SKIP)


@dataclass(frozen=True)
class Progress:
    """Hold the place of the item on screen among those that an editor has had or can take today."""

    position: int
    total: int
    has_more: bool  # The count stopped at its limit.


def progress(*, study: Study, editor: User, looking_at: Step | None = None) -> Progress:
    """Count today's decisions and what is left, at the next item or at an earlier step."""
    midnight = datetime.combine(study.today(), time.min, ZoneInfo(study.time_zone))
    today = _recent(study, editor).filter(action__in=DECISIONS, created_at__gte=midnight)
    done, left = today.count(), queue.left(study=study, editor=editor)
    position = today.filter(pk__lte=looking_at.pk).count() if looking_at else done + 1
    return Progress(position, max(done + left, position), left == queue.MOST_COUNTED)


def last_step(*, study: Study, editor: User, before: Step | None = None) -> Step | None:
    """Return the editor's latest step that still stands, or the one before another."""
    recent = _recent(study, editor)
    return (recent.filter(pk__lt=before.pk) if before else recent).order_by("pk").last()


def step_after(step: Step, *, editor: User) -> Step | None:
    """Return the editor's next step that still stands, if they have taken one."""
    return _recent(step.item.study, editor).filter(pk__gt=step.pk).order_by("pk").first()


def _recent(study: Study, editor: User) -> QuerySet[Step]:
    """Return what the editor did in the rounds. What they did as a lead is left out."""
    own = steps.standing().filter(
        by=editor,
        created_at__gte=timezone.now() - REMEMBERED,
        item__study=study,
        action__in=(*DECISIONS, Step.Action.REVISE),
    )
    return own.exclude(review__round=Review.Round.SETTLEMENT).select_related("item__assignee")
