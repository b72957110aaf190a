"""Write a study's respondents, responses, items and targets, ready for `civiq weigh`.

With --format, --shape or --run the tables get legal variable names and labels, a codebook, and
scripts that load them in R and pandas.
"""

import argparse
import sys
from pathlib import Path

from civiq.commands.progress import progress_bar
from civiq.database import open_database
from studies.errors import Refused
from weighting.exports.choices import FORMATS, SHAPES, Choice

SUFFIXES = {name.lower(): suffix for suffix, name in FORMATS.items()}
LATEST = "latest"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--study", required=True, help="the study's short name, such as demo")
    add("--out", required=True, type=Path, metavar="DIR")
    add("--with-pilot", action="store_true", help="count answers from pilot waves")
    add(
        "--with-texts",
        action="store_true",
        help="also write texts.csv: what people wrote, which can identify them",
    )
    add(
        "--format",
        type=lambda name: SUFFIXES.get(name.lower(), name.lower()),
        choices=FORMATS,
        help="excel, spss and stata work too (default: csv)",
    )
    add(
        "--shape",
        type=str.lower,
        choices=SHAPES,
        help="a row for each answer, or for each respondent (default: long)",
    )
    add("--run", type=_run, metavar="N", help=f"add the weights of run N, or of the {LATEST} run")


def run(args: argparse.Namespace) -> None:
    open_database()
    from studies.models import Study
    from surveys.export.services import Exported, export_study
    from weighting.exports.bundle import write_export

    study, number, notes = Study.named(args.study), args.run, []
    if number == LATEST:
        number = study.weighting_runs.order_by("number").values_list("number", flat=True).last()
        if number is None:
            raise Refused(f"The study {study.slug} has no run yet; weigh it first.")
    counts: Exported
    is_bundle = args.format or args.shape or number is not None
    if is_bundle and args.with_texts:
        raise Refused("Leave out --format, --shape and --run: texts go with the plain tables.")
    with progress_bar("Exporting the answers") as show:
        if is_bundle:
            choice = Choice(args.format or "csv", args.shape or "long", args.with_pilot, number)
            counts = written = write_export(
                study=study, choice=choice, folder=args.out, by=None, progress=show
            )
            notes = written.warnings(number)
        else:
            counts = export_study(
                study=study,
                folder=args.out,
                with_pilot=args.with_pilot,
                with_texts=args.with_texts,
                by=None,
            )
    simulated = f" ({counts.simulated:,} simulated)" if counts.simulated else ""
    print(
        f"Wrote {counts.respondents:,} respondents{simulated}, {counts.answers:,} answers"
        f" and {counts.items:,} items to {args.out}",
        file=sys.stderr,
    )
    if (texts := args.out / "texts.csv").exists():
        age = "" if args.with_texts else " is from an earlier export, and"
        print(f"Warning: {texts}{age} can identify its writers. Never share it.", file=sys.stderr)
    for note in notes:
        print(f"Warning: {note}", file=sys.stderr)


def _run(text: str) -> int | str:
    if text.lower() == LATEST:
        return LATEST
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"give a run's number, or {LATEST}")
    return int(text)
