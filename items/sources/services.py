"""Store a source, change what is said of it, or remove it. Its text never changes."""

import hashlib
from collections.abc import Iterable
from datetime import date

from django.db import transaction

from items import access
from items.sources.models import Source
from items.topics.models import Topic
from studies import audit
from studies.errors import Refused
from studies.models import Study, User


@transaction.atomic
def add_source(
    *,
    study: Study,
    title: str,
    text: str,
    by: User | None,
    topics: Iterable[Topic] = (),
    outlet: str = "",
    published_on: date | None = None,
    url: str = "",
) -> tuple[Source, bool]:
    """Store a text as a source, and return it with whether it is new.

    A text that the study already has only gains topics.
    """
    access.CURATE.require(by, study)
    facts = {"title": title, "outlet": outlet, "published_on": published_on, "url": url}
    source, is_new = study.sources.get_or_create(
        digest=digest_of(text),
        defaults={"text": text, "added_by": by, **facts},
    )
    if is_new:
        source.topics.add(*topics)
        audit.record("source.added", source, study=study, by=by)
    else:
        add_topics(source=source, topics=topics, by=by)
    return source, is_new


def digest_of(text: str) -> str:
    """Return a text's hash, which ignores differences in spaces and line breaks."""
    return hashlib.sha256(" ".join(text.split()).encode()).hexdigest()


@transaction.atomic
def correct(
    *, source: Source, title: str, outlet: str, published_on: date | None, url: str, by: User | None
) -> None:
    """Change a source's title, outlet, date or URL."""
    access.CURATE.require(by, source.study)
    facts = {"title": title, "outlet": outlet, "published_on": published_on, "url": url}
    changed = {name: fact for name, fact in facts.items() if getattr(source, name) != fact}
    if changed:
        Source.objects.filter(pk=source.pk).update(**changed)
        detail = {name: str(fact or "") for name, fact in changed.items()}
        audit.record("source.corrected", source, study=source.study, by=by, **detail)


@transaction.atomic
def add_topics(*, source: Source, topics: Iterable[Topic], by: User | None) -> None:
    access.CURATE.require(by, source.study)
    if new := set(topics) - set(source.topics.all()):
        source.topics.add(*new)
        names = ", ".join(sorted(topic.name for topic in new))
        audit.record("source.topics_added", source, study=source.study, by=by, topics=names)


@transaction.atomic
def remove_topic(*, source: Source, topic: Topic, by: User | None) -> None:
    access.CURATE.require(by, source.study)
    if source.topics.contains(topic):
        source.topics.remove(topic)
        audit.record("source.topic_removed", source, study=source.study, by=by, topic=topic.name)


@transaction.atomic
def remove_source(*, source: Source, by: User | None) -> None:
    """Delete a source that no item cites."""
    access.CURATE.require(by, source.study)
    # Items are added under the same lock.
    Study.lock(source.study_id)
    if source.items.exists():
        raise Refused("Items cite this source, so it cannot be removed.")
    audit.record("source.removed", source, study=source.study, by=by)
    source.delete()
