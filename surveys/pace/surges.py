"""Find the days on which a link had a surge of people, from the dates on which they joined.

The worker stores the counts, and moves each one only once it is out by ten. So nothing that staff
see moves for one person, and no time of day is needed.
"""

from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby

from django.db.models import Count, QuerySet

from studies.models import Study
from surveys.dashboard import cells
from surveys.models import Consent, Link, Respondent
from surveys.pace.models import LinkDay, Rush

FEWEST_PEOPLE = 30
TIMES_THE_BUSIEST_DAY = 3
NEWS_FOR = timedelta(days=4)  # so that Friday's surge is seen on Monday


@dataclass(frozen=True)
class Surge:
    """Hold one link's unusual day. Counts are rounded to tens, and 0 stands for too few to say."""

    link: Link
    day: date
    joined: int
    rushed: int
    busiest_before: int
    is_news: bool  # it is recent, and the link's people still count


def recount(study: Study) -> None:
    """Bring up to date each stored count that ten or more people have moved."""
    people = study.respondents.filter(simulated=False).exclude(consent__version=Consent.ELSEWHERE)
    rushers = Rush.objects.filter(block__wave__study=study).values("block__respondent")
    counts = {"joined": _by_day(people), "rushed": _by_day(people.filter(pk__in=rushers))}
    stored = {
        (row.link_id, row.day): row for row in LinkDay.objects.filter(link__wave__study=study)
    }
    for link, day in counts["joined"].keys() | stored.keys():
        row = stored.get((link, day), LinkDay())
        now = {name: by_day.get((link, day), 0) for name, by_day in counts.items()}
        if moved := {
            name: n for name, n in now.items() if abs(n - getattr(row, name)) >= cells.BATCH
        }:
            LinkDay.objects.update_or_create(link_id=link, day=day, defaults=moved)


def of(study: Study) -> list[Surge]:
    """Return the study's surges, the latest first."""
    stored = LinkDay.objects.filter(link__wave__study=study).select_related("link__event")
    found, today = [], study.today()
    for link, rows in groupby(stored.order_by("link", "day"), lambda row: row.link):
        busiest = 0
        for row in rows:
            # Only what is shown decides, so that the notice tells no more than its figures do.
            joined, rushed = cells.shown(row.joined) or 0, cells.shown(row.rushed) or 0
            is_crowd = joined >= max(FEWEST_PEOPLE, TIMES_THE_BUSIEST_DAY * busiest)
            if rushed or (is_crowd and not _expects_a_crowd(link, row.day)):
                is_news = today - row.day < NEWS_FOR and not link.exclusion
                found.append(Surge(link, row.day, max(joined, rushed), rushed, busiest, is_news))
            busiest = max(busiest, joined)
    return sorted(found, key=lambda surge: surge.day, reverse=True)


def _expects_a_crowd(link: Link, day: date) -> bool:
    """Tell whether staff gave out a code for each person, or held the link's event that day."""
    return link.needs_ticket or (link.event is not None and link.event.held_on == day)


def _by_day(people: QuerySet[Respondent]) -> dict[tuple[int, date], int]:
    counted = people.values_list("link", "joined_on").annotate(Count("pk"))
    return {(link, day): count for link, day, count in counted}
