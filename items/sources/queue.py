"""Hand URLs, files and tables to a background job. The web process never opens them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.db import transaction
from django.db.models import Q, QuerySet

from items import access
from items.sources.addresses import digest_of_url
from items.sources.models import Arrival
from items.sources.services import add_topics
from items.sources.tasks import read_arrivals
from items.topics.models import Topic
from studies import audit
from studies.jobs.uploads import keep, name_for
from studies.models import Job, Study, User

_BATCH = 500


@dataclass(frozen=True)
class Offer:
    kind: Arrival.Kind
    name: str
    digest: str
    path: Path | None = None

    @classmethod
    def of_url(cls, url: str) -> "Offer":
        return cls(Arrival.Kind.URL, url, digest_of_url(url))

    @classmethod
    def of_upload(cls, kind: Arrival.Kind, name: str, path: Path) -> "Offer":
        return cls(kind, name, name_for(path), path)


def queue(
    *,
    study: Study,
    offers: Sequence[Offer],
    by: User | None,
    topics: Sequence[Topic] = (),
    title: str = "",
    outlet: str = "",
    published_on: date | None = None,
) -> Job:
    """Return the job that reads the offers. One that was read before only gains topics."""
    access.CURATE.require(by, study)
    for offer in offers:
        if offer.path:
            kept = Arrival(study=study, kind=offer.kind, digest=offer.digest).upload
            keep(offer.path, kept)
    facts = {"title": title, "outlet": outlet, "published_on": published_on}
    with transaction.atomic():
        # The same offers lead to the same job for as long as it is under way.
        batch = hashlib.sha256("".join(offer.digest for offer in offers).encode()).hexdigest()
        job = read_arrivals.start(study=study, by=by, batch=batch)
        for offer in offers:
            _enter(offer, job, topics, facts, by)
    return job


def _enter(
    offer: Offer, job: Job, topics: Sequence[Topic], facts: dict[str, Any], by: User | None
) -> None:
    arrival, is_new = job.study.arrivals.get_or_create(
        kind=offer.kind, digest=offer.digest, defaults={"name": offer.name, "job": job, **facts}
    )
    arrival.topics.add(*topics)
    same = Arrival.objects.filter(pk=arrival.pk)
    if arrival.source:
        add_topics(source=arrival.source, topics=topics, by=by)
        same.update(job=job, status=Arrival.Status.KNOWN)
        arrival.upload.unlink(missing_ok=True)
    else:
        same.update(job=job, name=offer.name, status=Arrival.Status.WAITING, note="", **facts)
    if is_new:
        audit.record("source.queued", arrival, study=job.study, by=by)


@transaction.atomic
def retry(*, study: Study, arrivals: QuerySet[Arrival], by: User | None) -> Job | None:
    """Take up those that stalled or could not be fetched. None if there are none."""
    access.CURATE.require(by, study)
    Study.lock(study.pk)
    again = study.arrivals.filter(
        Arrival.stalled() | Arrival.retriable(), pk__in=arrivals.values("pk")
    )
    if not (ids := list(again.values_list("pk", flat=True))):
        return None
    job = read_arrivals.start(study=study, by=by, batch=uuid4().hex)
    hand_over(ids=ids, job=job, by=by)
    return job


@transaction.atomic
def hand_over(*, ids: Sequence[int], job: Job, by: User | None) -> None:
    """Make `job` the one that reads these arrivals."""
    access.CURATE.require(by, job.study)
    # SQLite limits how many values one statement may hold.
    for start in range(0, len(ids), _BATCH):
        unread = job.study.arrivals.filter(pk__in=ids[start : start + _BATCH], source=None)
        unread.update(job=job, status=Arrival.Status.WAITING, note="")
    audit.record("sources.taken_up", job, study=job.study, by=by, count=len(ids))


@transaction.atomic
def dismiss(*, study: Study, arrivals: QuerySet[Arrival], by: User | None) -> None:
    """Give up on those that failed or stalled."""
    access.CURATE.require(by, study)
    failed = Q(status=Arrival.Status.FAILED)
    unread = study.arrivals.filter(failed | Arrival.stalled(), pk__in=arrivals.values("pk"))
    uploads = [arrival.upload for arrival in unread.exclude(kind=Arrival.Kind.URL)]
    if count := unread.count():
        unread.delete()
        audit.record("sources.dismissed", study, study=study, by=by, count=count)
    for upload in uploads:
        upload.unlink(missing_ok=True)
