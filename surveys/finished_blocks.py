"""Count the blocks that people have finished, without reading each of them.

A person's blocks are numbered from 1 with no gap, and few are unfinished. So the number of their
last block, and a small index of the unfinished ones, tell it all.
"""

from collections import Counter, defaultdict

from django.db.models import Count, OuterRef, QuerySet, Subquery

from surveys.models import Block, Respondent


def by_person(people: QuerySet[Respondent]) -> list[int]:
    """Count the finished blocks of each of `people` who has had a block, in no order."""
    lasts = list(people.values_list("pk", _last()))
    unfinished = Counter(_unfinished(people).values_list("respondent", flat=True))
    return [max(last - unfinished[pk], 0) for pk, last in lasts if last]


def by_link(people: QuerySet[Respondent]) -> dict[int, Counter[int]]:
    """Count each link's finished blocks by their number."""
    finished: dict[int, Counter[int]] = defaultdict(Counter)
    for (link, last), count in Counter(people.values_list("link", _last())).items():
        finished[link].update(dict.fromkeys(range(1, (last or 0) + 1), count))
    unfinished = _unfinished(people).values_list("respondent__link", "number")
    for link, number, count in unfinished.annotate(Count("pk")):
        finished[link] -= Counter({number: count})
    return finished


def _last() -> Subquery:
    own = Block.objects.filter(respondent=OuterRef("pk"))
    return Subquery(own.order_by("-number").values("number")[:1])


def _unfinished(people: QuerySet[Respondent]) -> QuerySet[Block]:
    return Block.objects.filter(respondent__in=people, is_finished=False)
