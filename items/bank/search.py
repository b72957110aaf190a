"""This module finds the items that a search and filters ask for, through the index that suits."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Case, Q, QuerySet, When
from django.db.models.expressions import RawSQL

from items.bank import index
from items.drafting.models import Run
from items.models import Item
from items.sources.models import Source
from items.topics.models import Topic
from studies.models import Study, User

_FACTS = ("kind", "difficulty", "model", "misquotes")


@dataclass(frozen=True)
class Wanted:
    """A search asks for the items that have all these words and pass all these filters."""

    words: Sequence[str] = ()
    kind: str = ""
    difficulty: str = ""
    model: str = ""
    misquotes: bool = False
    status: str = ""
    held: bool | None = None
    topic: Topic | None = None
    category: str = ""
    source: Source | None = None
    assignee: User | None = None
    run: Run | None = None
    added: range | None = None  # the ids that one import took


@dataclass(frozen=True)
class Found:
    """A search gives its items, in no order."""

    items: QuerySet[Item]
    matches: RawSQL | None = None  # where the search index alone can tell

    @cached_property
    def ids(self) -> list[int] | None:
        """Return the ids of all the items, if the search index alone can tell."""
        return None if self.matches is None else index.ids(self.matches)

    @property
    def count(self) -> int | None:
        return None if self.ids is None else len(self.ids)


def find(study: Study, wanted: Wanted) -> Found:
    """Return the study's items that are wanted."""
    conditions, alone = _conditions(study, wanted), None
    facts = {name: value for name in _FACTS if (value := getattr(wanted, name))}
    if wanted.words or facts:
        index.catch_up(study.pk)
        matches = index.matching(study, wanted.words, facts)
        if not conditions and wanted.added is None:
            alone = matches
        conditions.insert(0, Q(pk__in=matches))
    items = Item.objects.all()
    if wanted.added is not None:
        items = items.filter(pk__gte=wanted.added.start, pk__lt=wanted.added.stop)
    return Found(_led_by_first(items, [*conditions, Q(study=study)]), alone)


def _conditions(study: Study, wanted: Wanted) -> list[Q]:
    """Return what must hold of the item's own columns, the narrowest first."""
    conditions = [Q(**{name: row}) for name in ("source", "topic") if (row := vars(wanted)[name])]
    if wanted.run:
        made = Run.items.through.objects.filter(run=wanted.run)
        conditions.append(Q(pk__in=made.values("item")))
    if wanted.assignee:
        conditions.append(Q(assignee=wanted.assignee))
    if wanted.category:
        conditions.append(Q(topic__in=study.topics.filter(category=wanted.category)))
    state = Q(status=wanted.status) if wanted.status else Q()
    if wanted.held is not None:
        # A bare `True` is written without "=", which SQLite cannot look up in an index.
        state &= Q(is_held__in=[wanted.held])
    return [*conditions, Q(study=study) & state] if state else conditions


def _led_by_first(items: QuerySet[Item], conditions: list[Q]) -> QuerySet[Item]:
    """Hide all but the first condition from the planner.

    SQLite does not know that a topic is small and the drafts are many, and may walk through those.
    """
    first, *rest = conditions
    items = items.filter(first)
    return items.filter(Case(When(Q(*rest), then=True), default=False)) if rest else items
