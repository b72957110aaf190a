"""The items that a search and filters ask for, found through one index that suits them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import BinaryField, Case, F, IntegerField, Q, QuerySet, Value, When
from django.db.models.functions import Cast, Substr
from django.db.models.lookups import Exact

from items.bank import index
from items.models import Item
from items.sources.models import Source
from items.topics.models import Topic
from studies.models import Study, User

# Up to this many hits are looked up by id. More are met soon enough by walking an index.
_FEW = 500
_FACTS = ("kind", "difficulty", "model", "misquotes")


@dataclass(frozen=True)
class Wanted:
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
    added: range | None = None  # the ids that one import took


@dataclass(frozen=True)
class Found:
    items: QuerySet[Item]
    count: int | None = None  # where the search index alone can tell


def find(study: Study, wanted: Wanted) -> Found:
    conditions = _conditions(study, wanted)
    is_filtered = bool(conditions) or wanted.added is not None
    conditions.append(Q(study=study))
    items = Item.objects.all()
    if wanted.added is not None:
        items = items.filter(pk__gte=wanted.added.start, pk__lt=wanted.added.stop)
    hits = _hits(study, wanted)
    if hits is None:
        return Found(_led_by_first(items, conditions))
    first = max((hits & -hits).bit_length() - 1, 0)
    marks = f"{hits >> first:b}"[::-1].encode()
    if hits.bit_count() <= _FEW:
        conditions.insert(0, Q(pk__in=[first + at.start() for at in re.finditer(b"1", marks)]))
    else:
        place = Cast(F("pk") - (first - 1), IntegerField())
        mark = Substr(Value(marks), place, 1, output_field=BinaryField())
        items = items.filter(Exact(mark, b"1"), pk__gte=first, pk__lt=first + len(marks))
    return Found(_led_by_first(items, conditions), None if is_filtered else hits.bit_count())


def _hits(study: Study, wanted: Wanted) -> int | None:
    """The items with all the words and facts, as the index's bits. None if none are asked for."""
    facts = {name: value for name in _FACTS if (value := getattr(wanted, name))}
    if not (wanted.words or facts):
        return None
    index.catch_up(study.pk)
    hits = -1
    for word in wanted.words:
        hits &= index.with_word(study, word)
    for name, value in facts.items():
        hits &= index.with_fact(study, name, value)
    return hits


def _conditions(study: Study, wanted: Wanted) -> list[Q]:
    """What must hold of the item's own columns, the narrowest first."""
    conditions = [Q(**{name: row}) for name in ("source", "topic") if (row := vars(wanted)[name])]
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
