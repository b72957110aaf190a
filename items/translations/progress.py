"""Work out how far each approved item's translation has come, and which to take next."""

from typing import Any

from django.db import models
from django.db.models import Case, Count, OuterRef, Q, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce

from items.kinds import TRANSLATED
from items.models import Item, Revision
from items.translations.models import Translation
from studies.models import Study, User


class State(models.TextChoices):
    MISSING = "missing", "Missing"
    WAITING = "waiting", "Waiting"
    APPROVED = "approved", "Approved"


def items_in(study: Study, language: str) -> QuerySet[Any]:
    """Return approved items, annotated from their latest translation.

    The annotations are `state`, `translated` and `translator`.
    """
    state = Case(When(approval=None, then=Value(State.WAITING)), default=Value(State.APPROVED))
    own = Translation.objects.filter(revision=OuterRef("current_revision"), language=language)
    latest = own.annotate(state=state).order_by("-number")[:1]
    return (
        study.items.filter(status=Item.Status.APPROVED, kind__in=TRANSLATED)
        .annotate(
            state=Coalesce(Subquery(latest.values("state")), Value(State.MISSING)),
            translated=Subquery(latest.values("text")),
            translator=Subquery(latest.values("author")),
        )
        .order_by("pk")
    )


def counts(study: Study, language: str) -> dict[str, int]:
    """Count the approved items by the state of their translation."""
    found = dict(items_in(study, language).order_by().values_list("state").annotate(Count("pk")))
    return {state: found.get(state, 0) for state in State.values}


def next_item(
    study: Study, language: str, *, state: str, editor: User, after: int = 0
) -> int | None:
    """Return the next item to translate or approve, going round to those that were skipped."""
    items = items_in(study, language).filter(state=state).exclude(pk=after)
    others = items.filter(Q(translator__isnull=True) | ~Q(translator=editor.pk))
    keys = others.values_list("pk", flat=True)
    return keys.filter(pk__gt=after).first() or keys.first()


def latest(revision: Revision, language: str) -> Translation | None:
    own = revision.translations.filter(language=language)
    return own.select_related("author", "approval__editor").order_by("number").last()
