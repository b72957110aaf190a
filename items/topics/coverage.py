"""Find where the pool falls short of what drafting needs."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from django.db.models import QuerySet
from django.db.models.functions import Lower
from django.utils import timezone

from items.sources.models import Source
from items.topics.counts import source_count
from items.topics.models import Topic
from studies.models import Study

ENOUGH_SOURCES = 5


@dataclass(frozen=True)
class Gap:
    name: str
    title: str
    advice: str
    rows: QuerySet[Any]

    @property
    def is_of_sources(self) -> bool:
        return self.rows.model is Source


def year_before(day: date) -> date:
    is_leap_day = (day.month, day.day) == (2, 29)
    return day.replace(year=day.year - 1, day=day.day - is_leap_day)


def unvetted_themes(study: Study) -> QuerySet[Topic]:
    return study.topics.filter(pool=Topic.Pool.KNOWLEDGE, vetted_by=None)


def gaps(study: Study) -> list[Gap]:
    """Return each kind of gap, with the topics or sources that have it."""
    topics = study.topics.annotate(source_count=source_count()).order_by(Lower("name"))
    filed = Source.topics.through.objects.filter(topic__study=study, topic__pool=Topic.Pool.TIMELY)
    timely = study.sources.filter(pk__in=filed.values("source")).defer("text")
    return [
        Gap(
            "thin",
            f"Topics with fewer than {ENOUGH_SOURCES} sources",
            "Add sources, so that no one text decides what is asked.",
            topics.filter(source_count__lt=ENOUGH_SOURCES).order_by("source_count", Lower("name")),
        ),
        Gap(
            "old",
            "Timely sources older than 12 months",
            "Find newer ones, or move a lasting matter to the social conflict pool.",
            timely.filter(published_on__lt=year_before(timezone.localdate())).order_by(
                "published_on", "pk"
            ),
        ),
        Gap(
            "undated",
            "Timely sources with no date",
            "Give each its date, so that its age can be checked.",
            timely.filter(published_on=None).order_by("pk"),
        ),
        Gap(
            "unvetted",
            "Themes not yet vetted",
            "A subject expert vets a theme on its page.",
            topics.filter(pk__in=unvetted_themes(study)),
        ),
        Gap(
            "unsorted",
            "Topics in no pool",
            "These came in with items or sources. Choose a pool on each one’s page.",
            topics.filter(pool=""),
        ),
    ]
