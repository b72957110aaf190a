"""Add a study's sources from a table of texts, files or URLs, or from an outlet's site."""

import argparse
import sys
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from civiq.commands.progress import progress_bar
from civiq.database import open_database
from studies.errors import Refused
from tabular.plurals import counted

if TYPE_CHECKING:
    from django.db.models import QuerySet

    from items.sources.models import Arrival, Article
    from studies.models import Study


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    importing = actions.add_parser("import", help="add a table's rows as sources")
    importing.add_argument(
        "file",
        type=Path,
        metavar="FILE",
        help="a table with url, text or file, and optionally title, topic, outlet and date",
    )
    importing.add_argument("--retry", action="store_true", help="fetch again the URLs that failed")
    importing.set_defaults(act=_import)
    outlet = actions.add_parser("outlet", help="list an outlet's new articles, with their topics")
    outlet.add_argument("address", metavar="ADDRESS", help="its home page, feed or sitemap")
    outlet.add_argument(
        "--since",
        type=date.fromisoformat,
        metavar="DATE",
        help="leave out articles from before this day, such as 2021-01-26",
    )
    outlet.add_argument(
        "--accept", action="store_true", help="fetch every undecided article that has a topic"
    )
    outlet.set_defaults(act=_outlet)
    for each in (importing, outlet):
        each.add_argument("--study", required=True, help="the study's short name, such as demo")


def run(args: argparse.Namespace) -> None:
    open_database()
    args.act(args)


def _outlet(args: argparse.Namespace) -> None:
    from items.sources.models import Arrival, Article, has_topic
    from items.sources.outlets import services
    from items.sources.outlets.checks import Check
    from items.sources.tasks import check_outlet
    from studies.jobs import worker
    from studies.models import Study

    study = Study.named(args.study)
    outlet = services.add_outlet(study=study, address=args.address, since=args.since, by=None)
    services.require_idle(outlet)
    with worker.as_command(check_outlet, study) as job, progress_bar() as show:
        study.outlets.filter(pk=outlet.pk).update(job=job)
        check = Check(outlet, job)
        trail = check.trail
        for _ in check.run():
            show("Listing", trail.read, trail.read + len(trail.waiting))
    if not trail.listings:
        raise Refused(" ".join(trail.notes))
    wanted = outlet.articles.filter(has_topic(), status=Article.Status.OPEN)
    said = (
        f"{outlet}: {counted(trail.new, 'new article')}; {wanted.count():,} with a topic to decide."
    )
    print(*trail.notes, said, sep="\n", file=sys.stderr)
    if not args.accept:
        return
    arrivals = study.arrivals.filter(articles__outlet=outlet)
    stalled = list(arrivals.filter(Arrival.stalled()).values_list("pk", flat=True))
    if stalled or wanted.exists():
        _fetch(study, stalled, wanted)
    if failed := list(arrivals.filter(status=Arrival.Status.FAILED)):
        _print_failures(failed)
        raise Refused(
            f"{counted(len(failed), 'article')} could not be fetched, and the others are stored; "
            "retry or dismiss them on the site, under Uploads and fetches."
        )


def _import(args: argparse.Namespace) -> None:
    from items.sources.imports import import_listing
    from items.sources.models import Arrival
    from items.sources.table import read_listing
    from studies.models import Study

    study = Study.named(args.study)
    with progress_bar("Reading the table") as show:
        listing = read_listing(args.file, folder=args.file.parent)
        show("Storing the sources")
        imported = import_listing(study=study, listing=listing, by=None)
    print(imported, file=sys.stderr)

    listed = {row.digest for row in listing.rows if not row.text}
    unread = study.arrivals.filter(kind=Arrival.Kind.URL, source=None).order_by("pk")
    wanted = unread if args.retry else unread.filter(status=Arrival.Status.WAITING)
    if ids := [arrival.pk for arrival in wanted if arrival.digest in listed]:
        _fetch(study, ids)
    if failed := [arrival for arrival in unread.all() if arrival.digest in listed]:
        _print_failures(failed)
        raise Refused(
            f"{len(failed):,} of {len(listed):,} URLs could not be fetched, and the other rows "
            "are stored; add --retry to try them again."
        )


def _print_failures(failed: list["Arrival"]) -> None:
    for arrival in failed:
        is_named = arrival.note.startswith(arrival.name)
        print(arrival.note if is_named else f"{arrival}: {arrival.note}", file=sys.stderr)


def _fetch(study: "Study", ids: list[int], articles: "QuerySet[Article] | None" = None) -> None:
    """Fetch these arrivals, and accept and fetch these articles."""
    from items.sources.arrivals import read_waiting
    from items.sources.outlets.decisions import accept
    from items.sources.queue import hand_over
    from items.sources.tasks import read_arrivals
    from studies.jobs import worker

    with worker.as_command(read_arrivals, study) as job, progress_bar() as show:
        if ids:
            hand_over(ids=ids, job=job, by=None)
        if articles is not None and articles.exists():
            print(accept(study=study, articles=articles, job=job, by=None), file=sys.stderr)
        for done, total in read_waiting(job):
            show("Fetching", done, total)
    fetched = job.arrivals.exclude(source=None).count()
    print(f"URLs: {fetched:,} fetched.", file=sys.stderr)
