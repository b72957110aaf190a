"""Accept listed articles, dismiss them or set their topic, any number at once, and undo that."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from django.db import transaction
from django.db.models import QuerySet

from items import access
from items.drafting.models import Unit
from items.sources import addresses, host_delays, limits
from items.sources.models import Arrival, Article, ArticleDecision, Source, TopicMatch
from items.sources.outlets.doubles import Holdings
from items.sources.outlets.matches import BATCH
from items.sources.tasks import read_arrivals
from items.topics.models import Topic
from studies import audit
from studies.errors import Refused
from studies.models import Job, Study, User
from tabular.plurals import counted

Action = ArticleDecision.Action
Status = Article.Status
Row = TypeVar("Row")

# A study's accepted articles all join one job, so that no outlet is asked by two at once.
FETCHING = {"batch": "outlets"}


@transaction.atomic
def accept(
    *, study: Study, articles: QuerySet[Article], by: User | None, job: Job | None = None
) -> ArticleDecision:
    """Queue the undecided ones to be fetched, with their topics. A command gives its own `job`."""
    ids = _undecided(study, articles, by)
    holdings = Holdings(study)
    wanted: list[Article] = []
    known: list[Article] = []
    for batch in _batches(ids):
        for article in study.articles.filter(pk__in=batch).order_by("pk"):
            (known if article in holdings else wanted).append(article)
    for batch in _batches([article.pk for article in known]):
        study.articles.filter(pk__in=batch).update(status=Status.KNOWN)
    summary = f"Accepted {counted(len(wanted), 'article')}."
    if known:
        summary += f" The study has {len(known):,} more of them already."
    if (seconds := _least_seconds(study, wanted)) >= 60:
        summary += f" Fetching them takes at least {host_delays.rough_time(seconds)}."
    decision = _record(study, Action.ACCEPT, summary, len(wanted), by)
    if wanted:
        job = job or read_arrivals.start(study=study, by=by, **FETCHING)
        for some in _batches(wanted):
            _queue(some, job, decision)
    return decision


@transaction.atomic
def dismiss(*, study: Study, articles: QuerySet[Article], by: User | None) -> ArticleDecision:
    """Set the undecided ones aside. No later check offers them again."""
    ids = _undecided(study, articles, by)
    summary = f"Dismissed {counted(len(ids), 'article')}."
    decision = _record(study, Action.DISMISS, summary, len(ids), by)
    for batch in _batches(ids):
        study.articles.filter(pk__in=batch).update(status=Status.DISMISSED, decision=decision)
    return decision


@transaction.atomic
def set_topic(
    *, study: Study, articles: QuerySet[Article], topic: Topic, by: User | None
) -> ArticleDecision:
    """Give the undecided ones this topic, in place of those that they have."""
    ids = _undecided(study, articles, by)
    summary = f"Filed {counted(len(ids), 'article')} under “{topic}”."
    decision = _record(study, Action.SET_TOPIC, summary, len(ids), by)
    for batch in _batches(ids):
        before = TopicMatch.objects.filter(article__in=batch).order_by("pk")
        decision.matches_before += before.values_list("article", "topic", "place")
        before.delete()
        TopicMatch.objects.bulk_create(
            TopicMatch(article_id=pk, topic=topic, place=TopicMatch.Place.CHOSEN) for pk in batch
        )
        study.articles.filter(pk__in=batch).update(decision=decision)
    decision.save()
    return decision


@dataclass(frozen=True)
class PutBack:
    articles: int
    sources_removed: int = 0
    in_use: int = 0

    def __str__(self) -> str:
        said = f"{counted(self.articles, 'article is', 'articles are')} back among those to decide."
        if self.sources_removed:
            said += f" Removed {counted(self.sources_removed, 'source')} that had been fetched."
        if self.in_use:
            stay = counted(self.in_use, "stays", "stay")
            said += f" {stay} accepted, since drafting or an item has used the source."
        return said


@transaction.atomic
def put_back(*, study: Study, articles: QuerySet[Article], by: User | None) -> PutBack:
    """Make accepted or dismissed articles undecided again, and remove the sources made of them.

    An article stays accepted once something has been built on its source.
    """
    ids = _chosen(study, articles.filter(status__in=[Status.ACCEPTED, Status.DISMISSED]), by)
    if not ids:
        raise Refused("None of these is accepted or dismissed now, so nothing was changed.")
    back = removed = 0
    made = set()
    for batch in _batches(ids):
        arrivals = Arrival.objects.select_for_update().filter(
            pk__in=study.articles.filter(pk__in=batch).values("arrival")
        )
        sources = {each.source_id for each in arrivals if each.status == Arrival.Status.ADDED}
        used = {
            *study.items.filter(source__in=sources).values_list("source", flat=True),
            *Unit.objects.filter(source__in=sources).values_list("source", flat=True),
        }
        free = study.articles.filter(pk__in=batch).exclude(arrival__source__in=used)
        back += free.update(status=Status.OPEN, decision=None)
        arrivals.exclude(source__in=used).delete()
        made |= sources - used
    # A text that also came in some other way stays.
    for some in _batches(list(made)):
        _, deleted = study.sources.filter(pk__in=some, arrivals=None).only("pk").delete()
        removed += deleted.get(Source._meta.label, 0)
    audit.record(
        "articles.put_back", counted(back, "article"), study=study, by=by, sources_removed=removed
    )
    return PutBack(back, removed, len(ids) - back)


@transaction.atomic
def undo(*, decision: ArticleDecision, by: User | None) -> str:
    """Undo a decision for the articles that no later one has changed, and say what happened."""
    study = decision.study
    if not (ids := _chosen(study, decision.articles.all(), by)):
        raise Refused("That has been undone already, or its articles have been changed since.")
    if decision.action != Action.SET_TOPIC:
        return str(put_back(study=study, articles=decision.articles.all(), by=by))
    articles, topics = set(ids), set(study.topics.values_list("pk", flat=True))
    TopicMatch.objects.filter(article__decision=decision).delete()
    TopicMatch.objects.bulk_create(
        TopicMatch(article_id=article, topic_id=topic, place=place)
        for article, topic, place in decision.matches_before
        if article in articles and topic in topics
    )
    decision.articles.update(decision=None)
    audit.record("articles.topics_restored", counted(len(ids), "article"), study=study, by=by)
    return f"Gave {counted(len(ids), 'article')} the earlier topics back."


def _chosen(study: Study, articles: QuerySet[Article], by: User | None) -> list[int]:
    access.CURATE.require(by, study)
    Study.lock(study.pk)
    own = articles.filter(study=study).order_by("pk").values_list("pk", flat=True)
    if len(ids := list(own[: limits.ARTICLES_AT_ONCE + 1])) > limits.ARTICLES_AT_ONCE:
        raise Refused(
            f"That is more than the limit of {limits.ARTICLES_AT_ONCE:,} articles at once; "
            "narrow them down by topic or date."
        )
    return ids


def _undecided(study: Study, articles: QuerySet[Article], by: User | None) -> list[int]:
    if not (ids := _chosen(study, articles.filter(status=Status.OPEN), by)):
        raise Refused("None of these is still to decide, so nothing was changed.")
    return ids


def _record(
    study: Study, action: Action, summary: str, count: int, by: User | None
) -> ArticleDecision:
    names = {Action.ACCEPT: "accepted", Action.DISMISS: "dismissed", Action.SET_TOPIC: "filed"}
    audit.record(f"articles.{names[action]}", counted(count, "article"), study=study, by=by)
    return study.article_decisions.create(action=action, summary=summary)


def _least_seconds(study: Study, articles: Sequence[Article]) -> float:
    """Return the time that the pauses alone take."""
    hosts = [addresses.web_address(article.url).host for article in articles]
    pauses = dict(study.outlets.values_list("pk", "pause"))
    asked = {host: pauses[article.outlet_id] for host, article in zip(hosts, articles, strict=True)}
    loads = ((count, host_delays.pause_for(asked[host])) for host, count in Counter(hosts).items())
    return host_delays.seconds_for(loads)


def _queue(articles: Sequence[Article], job: Job, decision: ArticleDecision) -> None:
    # A URL that was added by hand and failed keeps its row, and is tried again.
    arrivals = Arrival.objects.bulk_create(
        (
            Arrival(
                study=job.study,
                kind=Arrival.Kind.URL,
                name=article.url,
                digest=addresses.digest_of_url(article.url),
                job=job,
                title=article.title,
                published_on=article.dated_on if article.is_date_firm else None,
            )
            for article in articles
        ),
        update_conflicts=True,
        unique_fields=["study", "kind", "digest"],
        update_fields=["job", "status", "note"],
    )
    for article, arrival in zip(articles, arrivals, strict=True):
        article.arrival = arrival
    # This is several times quicker than `bulk_update`, and respondents' answers wait for it.
    Article.objects.bulk_create(
        articles, update_conflicts=True, unique_fields=["id"], update_fields=["arrival"]
    )
    accepted = Article.objects.filter(pk__in=[article.pk for article in articles])
    accepted.update(status=Status.ACCEPTED, decision=decision)
    links = Arrival.topics.through
    pairs = TopicMatch.objects.filter(article__in=accepted).values_list("article__arrival", "topic")
    links.objects.bulk_create(
        (links(arrival_id=arrival, topic_id=topic) for arrival, topic in pairs),
        ignore_conflicts=True,
    )


def _batches(rows: Sequence[Row]) -> Iterator[Sequence[Row]]:
    """Yield the rows by the batch, since SQLite limits how many values one statement may hold."""
    return (rows[start : start + BATCH] for start in range(0, len(rows), BATCH))
