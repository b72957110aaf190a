"""Read a job's arrivals. Each outcome is stored as it comes, so a rerun repeats none."""

from collections.abc import Iterator
from concurrent.futures import Future
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

from items.sources import addresses, parser_subprocess
from items.sources.extraction import read_source
from items.sources.fetch import Guard, fetch
from items.sources.host_delays import Pacer, rough_time
from items.sources.imports import import_listing
from items.sources.models import Arrival
from items.sources.robots import Robots
from items.sources.services import add_source
from items.sources.table import read_listing
from items.sources.text import Extracted
from studies import jobs
from studies.models import Job
from tabular.errors import InputError


def read_waiting(job: Job) -> Iterator[tuple[int, int]]:
    """Do the work, and yield how many are done of how many at least once a second."""
    # A fault in the setting stops the job, instead of failing every URL in turn.
    addresses.networks_in(settings.CIVIQ_FETCH_NETWORKS)
    for table in _waiting(job).filter(kind=Arrival.Kind.TABLE):
        jobs.report(job, f"Checking {table}", done=0, total=1)
        _import(table, job)
    robots = Robots()
    listed: set[int] = set()  # An outlet listed these, and no person, so robots.txt has a say.
    pacer = Pacer(
        _host,
        lambda arrival: _read(arrival, robots.require if arrival.pk in listed else None),
        robots.pause_asked,
    )
    unread: set[int] = set()

    def follow_changes() -> None:
        """Take up arrivals that joined the job, and drop those that were withdrawn from it."""
        now = set(_waiting(job).values_list("pk", flat=True))
        if unread - now:
            pacer.keep(lambda arrival: arrival.pk in now)
        if new := now - unread:
            listed.update(_waiting(job).exclude(articles=None).values_list("pk", flat=True))
            pacer.add(each for each in _waiting(job).order_by("pk") if each.pk in new)
        unread.clear()
        unread.update(now)

    try:
        follow_changes()
        for ended in pacer.run():
            for arrival, outcome in ended:
                _store(arrival, outcome, job)
                unread.discard(arrival.pk)
            follow_changes()
            total = job.arrivals.exclude(kind=Arrival.Kind.TABLE).count()
            done, seconds = max(total - len(unread), 0), pacer.seconds_left()
            left = f"; about {rough_time(seconds)} left" if seconds and seconds >= 60 else ""
            jobs.report(job, f"Read {done:,} of {total:,}{left}", done=done, total=total)
            yield done, total
    finally:
        parser_subprocess.dismiss_readers()


def _waiting(job: Job) -> QuerySet[Arrival]:
    return job.arrivals.filter(status=Arrival.Status.WAITING)


def _host(arrival: Arrival) -> str:
    return str(addresses.web_address(arrival.name).host) if arrival.kind == Arrival.Kind.URL else ""


def _read(arrival: Arrival, guard: Guard | None) -> Extracted:
    if arrival.kind == Arrival.Kind.URL:
        return fetch(arrival.name, guard)
    return read_source(arrival.upload, arrival.name)


def _import(table: Arrival, job: Job) -> None:
    try:
        listing = read_listing(table.upload, name=table.name)
    except InputError as error:
        _settle(table, status=Arrival.Status.FAILED, note=f"{error} Nothing was imported.")
        return
    with transaction.atomic():
        imported = import_listing(study=job.study, listing=listing, job=job, by=job.started_by)
        is_new = imported.added or imported.to_fetch
        status = Arrival.Status.ADDED if is_new else Arrival.Status.KNOWN
        _settle(table, status=status, note=str(imported))


@transaction.atomic
def _store(arrival: Arrival, outcome: "Future[Extracted]", job: Job) -> None:
    if not Arrival.objects.select_for_update().filter(pk=arrival.pk).values_list("pk"):
        return  # It was withdrawn while it was being read.
    try:
        found = outcome.result()
    except InputError as error:
        _settle(arrival, status=Arrival.Status.FAILED, note=str(error))
        return
    source, is_new = add_source(
        study=job.study,
        title=arrival.title or found.title,
        text=found.text,
        outlet=arrival.outlet or found.outlet,
        published_on=arrival.published_on or found.published_on,
        url=arrival.name if arrival.kind == Arrival.Kind.URL else "",
        topics=arrival.topics.all(),
        by=job.started_by,
    )
    status = Arrival.Status.ADDED if is_new else Arrival.Status.KNOWN
    _settle(arrival, status=status, note="", source=source)


def _settle(arrival: Arrival, **outcome: Any) -> None:
    Arrival.objects.filter(pk=arrival.pk, source=None).update(**outcome)
    transaction.on_commit(lambda: arrival.upload.unlink(missing_ok=True))
