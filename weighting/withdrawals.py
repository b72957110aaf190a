"""Find the runs and exports that have missed a withdrawal."""

from typing import TypeVar

from django.db.models import Count, F, Model, QuerySet

M = TypeVar("M", bound=Model)


def before_a_withdrawal(made: QuerySet[M]) -> QuerySet[M]:
    """Return those whose `withdrawals` are fewer than their study has had.

    Only keys are grouped. Given whole rows, SQLite would sort a copy of each for every withdrawal.
    """
    counted = made.values("pk", "withdrawals").annotate(now=Count("study__tombstones"))
    return made.filter(pk__in=counted.filter(now__gt=F("withdrawals")).values("pk"))
