"""Give listed articles their topics, and say why each was given."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote, urlsplit

from django.db import transaction

from items.sources.models import Article, Outlet, TopicMatch
from items.topics.matching import Matcher
from studies.models import Study

MOST_TOPICS = 3
BATCH = 500

Place = TopicMatch.Place
_SUFFIX = re.compile(r"\.\w{2,5}$")


def topic_names(study: Study) -> dict[int, str]:
    return dict(study.topics.order_by("pk").values_list("pk", "name"))


def digest_of(names: dict[int, str]) -> str:
    return hashlib.sha256(json.dumps(names).encode()).hexdigest()


def path_parts(url: str) -> list[str]:
    """Return the parts of a URL's path as words, the last one first."""
    parts = _SUFFIX.sub("", unquote(urlsplit(url).path)).replace("\0", "").split("/")
    return [re.sub(r"[-_+]+", " ", part) for part in reversed(parts) if part and not part.isdigit()]


def topics_of(article: Article, matcher: Matcher) -> dict[int, Place]:
    """Return an article's best topics, each with the most telling place that names it."""
    places = {
        Place.TITLE: matcher.in_headings([article.title]),
        Place.CATEGORY: matcher.in_headings(article.categories),
        Place.ADDRESS: matcher.in_headings(path_parts(article.url)),
        Place.SUMMARY: matcher.in_prose(article.summary),
    }
    found: dict[int, Place] = {}
    for place, topics in places.items():
        for topic in topics:
            if len(found) < MOST_TOPICS:
                found.setdefault(topic, place)
    return found


@transaction.atomic
def match(study: Study, ids: Sequence[int], matcher: Matcher) -> None:
    """Match these articles afresh, unless someone has decided on them or chosen their topic."""
    Study.lock(study.pk)
    undecided = study.articles.filter(pk__in=ids, status=Article.Status.OPEN)
    articles = list(undecided.exclude(matches__place=Place.CHOSEN))
    TopicMatch.objects.filter(article__in=articles).delete()
    found = [
        TopicMatch(article=article, topic_id=topic, place=place)
        for article in articles
        for topic, place in topics_of(article, matcher).items()
    ]
    # A topic may have been merged or removed since the matcher was made.
    topics = study.topics.filter(pk__in={each.topic_id for each in found})
    present = set(topics.values_list("pk", flat=True))
    TopicMatch.objects.bulk_create(each for each in found if each.topic_id in present)


def match_again(study: Study) -> Iterator[tuple[int, int]]:
    """Match the outlets whose topics are out of date, and yield how many are done of how many."""
    names = topic_names(study)
    matcher, digest = Matcher(names), digest_of(names)
    outlets = list(study.outlets.exclude(topics_digest=digest).values_list("pk", flat=True))
    undecided = study.articles.filter(outlet__in=outlets, status=Article.Status.OPEN)
    ids = list(undecided.values_list("pk", flat=True))
    for start in range(0, len(ids), BATCH):
        yield start, len(ids)
        match(study, ids[start : start + BATCH], matcher)
    Outlet.objects.filter(pk__in=outlets).update(topics_digest=digest)
