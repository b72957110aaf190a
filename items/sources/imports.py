"""Store a checked table of sources, all of it or none."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from django.db import transaction

from items import access
from items.sources.models import Arrival, Source
from items.topics.names import topics_named
from studies import audit
from studies.models import Job, Study, User
from tabular.messages import listed

if TYPE_CHECKING:
    from items.sources.table import Listing, Row

_BATCH = 500


@dataclass(frozen=True)
class Imported:
    added: int
    to_fetch: int
    known: int
    unused_columns: list[str]

    def __str__(self) -> str:
        counts = f"{self.added:,} added, {self.to_fetch:,} to fetch, {self.known:,} listed before."
        unused = f" Columns not used: {listed(self.unused_columns)}." if self.unused_columns else ""
        return f"Rows: {counts}{unused}"


@transaction.atomic
def import_listing(
    *, study: Study, listing: "Listing", by: User | None, job: Job | None = None
) -> Imported:
    """Store the texts, and leave the URLs for `job`. What the study has only gains topics.

    Rows go in by the batch, since respondents' answers wait while this holds the database.
    """
    access.CURATE.require(by, study)
    Study.lock(study.pk)
    topics = topics_named(study, (name for row in listing.rows for name in row.topics))
    texts: dict[str, Row] = {}
    urls: dict[str, Row] = {}
    text_topics: dict[str, set[int]] = defaultdict(set)
    url_topics: dict[str, set[int]] = defaultdict(set)
    for row in listing.rows:
        (texts if row.text else urls).setdefault(row.digest, row)
        wanted = text_topics if row.text else url_topics
        wanted[row.digest].update(topics[name].pk for name in row.topics)

    added, linked = _store_texts(study, texts, text_topics, by)
    to_fetch, relinked = _store_urls(study, urls, url_topics, job)
    if added or to_fetch or linked or relinked:
        audit.record(
            "sources.imported", listing.name, study=study, by=by, added=added, to_fetch=to_fetch
        )
    return Imported(added, to_fetch, len(listing.rows) - added - to_fetch, listing.unused_columns)


def _store_texts(
    study: Study, rows: Mapping[str, "Row"], topics: Mapping[str, set[int]], by: User | None
) -> tuple[int, int]:
    ids = dict(study.sources.values_list("digest", "pk"))
    new = [
        Source(study=study, digest=digest, text=row.text, url=row.url, added_by=by, **_facts(row))
        for digest, row in rows.items()
        if digest not in ids
    ]
    ids |= {each.digest: each.pk for each in Source.objects.bulk_create(new, _BATCH)}
    return len(new), _link(study, Source, {(ids[key], pk) for key in rows for pk in topics[key]})


def _store_urls(
    study: Study, rows: Mapping[str, "Row"], topics: Mapping[str, set[int]], job: Job | None
) -> tuple[int, int]:
    known = study.arrivals.filter(kind=Arrival.Kind.URL)
    ids = dict(known.values_list("digest", "pk"))
    fetched = dict(known.exclude(source=None).values_list("digest", "source"))
    new = [
        Arrival(
            study=study, kind=Arrival.Kind.URL, digest=digest, name=row.url, job=job, **_facts(row)
        )
        for digest, row in rows.items()
        if digest not in ids
    ]
    ids |= {each.digest: each.pk for each in Arrival.objects.bulk_create(new, _BATCH)}
    pairs = [(digest, pk) for digest in rows for pk in topics[digest]]
    linked = _link(study, Arrival, {(ids[key], pk) for key, pk in pairs})
    linked += _link(study, Source, {(fetched[key], pk) for key, pk in pairs if key in fetched})
    return len(new), linked


def _facts(row: "Row") -> dict[str, Any]:
    return {"title": row.title, "outlet": row.outlet, "published_on": row.published_on}


def _link(study: Study, model: type[Source | Arrival], pairs: set[tuple[int, int]]) -> int:
    """Give rows of `model` their topics, and count the links that are new."""
    links: Any = model.topics.through
    column = f"{model._meta.model_name}_id"
    new = pairs - set(links.objects.filter(topic__study=study).values_list(column, "topic_id"))
    links.objects.bulk_create(
        (links(**{column: pk, "topic_id": topic}) for pk, topic in sorted(new)),
        _BATCH,
        ignore_conflicts=True,
    )
    return len(new)
