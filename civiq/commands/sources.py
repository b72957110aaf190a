"""Import a table of texts, files or URLs as a study's sources."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from civiq.database import open_database
from studies.errors import Refused

if TYPE_CHECKING:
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
    importing.add_argument("--study", required=True, help="the study's short name, such as demo")
    importing.add_argument("--retry", action="store_true", help="fetch again the URLs that failed")


def run(args: argparse.Namespace) -> None:
    open_database()
    from items.sources.imports import import_listing
    from items.sources.models import Arrival
    from items.sources.table import read_listing
    from studies.models import Study

    study = Study.named(args.study)
    listing = read_listing(args.file, folder=args.file.parent)
    print(import_listing(study=study, listing=listing, by=None), file=sys.stderr)

    listed = {row.digest for row in listing.rows if not row.text}
    unread = study.arrivals.filter(kind=Arrival.Kind.URL, source=None).order_by("pk")
    wanted = unread if args.retry else unread.filter(status=Arrival.Status.WAITING)
    if ids := [arrival.pk for arrival in wanted if arrival.digest in listed]:
        _fetch(study, ids)
    if failed := [arrival for arrival in unread.all() if arrival.digest in listed]:
        for arrival in failed:
            is_named = arrival.note.startswith(arrival.name)
            print(arrival.note if is_named else f"{arrival}: {arrival.note}", file=sys.stderr)
        raise Refused(
            f"{len(failed):,} of {len(listed):,} URLs could not be fetched, and the other rows "
            "are stored; add --retry to try them again."
        )


def _fetch(study: "Study", ids: list[int]) -> None:
    from civiq.commands.progress import progress_bar
    from items.sources.arrivals import read_waiting
    from items.sources.queue import hand_over
    from items.sources.tasks import read_arrivals
    from studies.jobs import worker

    with worker.as_command(read_arrivals, study) as job, progress_bar() as show:
        hand_over(ids=ids, job=job, by=None)
        for done, _ in read_waiting(job):
            show("Fetching", done, len(ids))
    fetched = job.arrivals.exclude(source=None).count()
    print(f"URLs: {fetched:,} fetched.", file=sys.stderr)
