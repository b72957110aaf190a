"""Count how much editors decide, how fast, and which way.

The database does the grouping, so no single review is read.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from itertools import accumulate

from django.db.models import Count, QuerySet, TextField
from django.db.models.functions import Cast, Left

from items.kinds import KINDS
from items.review.models import Review
from studies.models import Study, User

DAYS_SHOWN = 28
RECENT_DAYS = 7
MOST_FAULTS = 10

Decision, Round = Review.Decision, Review.Round


@dataclass
class Tally:
    """A tally counts decisions. Each is one of: approved as it was, edited, sent back, rejected."""

    decisions: int = 0
    edited: int = 0
    sent_back: int = 0
    rejected: int = 0
    seconds: Counter[int] = field(default_factory=Counter)

    def add(self, decision: str, edited: bool, count: int) -> None:
        self.decisions += count
        self.edited += count * edited
        self.sent_back += count * (decision == Decision.SEND_BACK)
        self.rejected += count * (decision == Decision.REJECT)

    @property
    def outcomes(self) -> tuple[int, int, int, int]:
        changed = (self.edited, self.sent_back, self.rejected)
        return self.decisions - sum(changed), *changed

    @property
    def median_seconds(self) -> float | None:
        if not (total := self.seconds.total()):
            return None
        values = sorted(self.seconds)
        reached = list(accumulate(self.seconds[value] for value in values))
        middle = (values[bisect_right(reached, place)] for place in ((total - 1) // 2, total // 2))
        return sum(middle) / 2


@dataclass(frozen=True)
class Rates:
    by_editor: dict[str, Tally]  # without what a lead decided as lead
    by_round: dict[str, Tally]
    by_origin: dict[tuple[str, str], Tally]  # by model and prompt version, in the first round


@dataclass(frozen=True)
class Fault:
    kind: str
    line: str
    count: int


def rates(study: Study) -> Rates:
    """Tally a study's decisions by editor, by round and by where the item came from."""
    names = ("editor", "round", "revision__item__model", "revision__item__prompt_version")
    groups = _reviews(study).values_list(*names, "decision", "edited").annotate(Count("pk"))
    editors: dict[int, Tally] = defaultdict(Tally)
    rounds: dict[int, Tally] = defaultdict(Tally)
    origins: dict[tuple[str, str], Tally] = defaultdict(Tally)
    for editor, round_, model, version, *outcome in groups:
        rounds[round_].add(*outcome)
        if round_ != Round.SETTLEMENT:
            editors[editor].add(*outcome)
        if round_ == Round.FIRST:
            origins[model, version].add(*outcome)
    timed = _by_editors(study).filter(seconds__isnull=False)
    for editor, seconds, count in timed.values_list("editor", "seconds").annotate(Count("pk")):
        editors[editor].seconds[seconds] += count
    users = User.objects.filter(pk__in=editors).order_by("username")
    return Rates(
        {user.username: editors[user.pk] for user in users},
        {Round(each).label.capitalize(): rounds[each] for each in sorted(rounds)},
        dict(sorted(origins.items())),
    )


def daily(study: Study, today: date) -> dict[date, Counter[str]]:
    """Count each editor's decisions on each of the last days, oldest first."""
    days = [today - timedelta(back) for back in reversed(range(DAYS_SHOWN))]
    # The start of the timestamp as text, since SQLite works out a date in Python, row by row.
    recent = (
        _by_editors(study)
        .filter(created_at__range=(start_of(days[0]), datetime.combine(today, time.max, UTC)))
        .annotate(day=Left(Cast("created_at", TextField()), len("2000-01-01")))
    )
    found: dict[date, Counter[str]] = {day: Counter() for day in days}
    for day, editor, count in recent.values_list("day", "editor__username").annotate(Count("pk")):
        found[date.fromisoformat(day)][editor] = count
    return found


def faults(study: Study) -> list[Fault]:
    """Return the checklist lines that were failed most often."""
    groups = _reviews(study).values_list("revision__item__kind", "faults").annotate(Count("pk"))
    found: Counter[tuple[str, str]] = Counter()
    for kind, lines, count in groups.order_by("revision__item__kind", "faults"):
        found.update({(KINDS[kind].label, line): count for line in lines})
    return [Fault(*where, count) for where, count in found.most_common(MOST_FAULTS)]


def start_of(day: date) -> datetime:
    return datetime.combine(day, time.min, UTC)


def _reviews(study: Study) -> QuerySet[Review]:
    return Review.objects.filter(revision__item__study=study)


def _by_editors(study: Study) -> QuerySet[Review]:
    return _reviews(study).exclude(round=Round.SETTLEMENT)
