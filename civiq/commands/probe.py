"""Find where checkpoints represent the poles of a dataset's dilemmas, and whether they use that."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from civiq.commands import checkpoint_flags
from civiq.commands.flags import add_numbers, number
from civiq.commands.progress import progress_bar
from scoring.probe import folder
from scoring.probe.families import LEAST_FAMILIES
from scoring.probe.run import PATCHED, probe
from scoring.probe.summary import summary


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("dataset", type=Path, help="dataset.jsonl from `weigh` or a release, or an items table")
    checkpoint_flags.add_checkpoint(parser, several=True)
    add(
        "--out",
        type=Path,
        required=True,
        metavar="FOLDER",
        help=f"where to write {folder.RESULTS} and {folder.REPORT}",
    )
    add("--overwrite", action="store_true", help="replace the probe that the folder holds")
    add(
        "--limit",
        type=number(int, LEAST_FAMILIES),
        metavar="N",
        help="use a sample of this many dilemmas, spread over the axes",
    )
    add_numbers(
        parser,
        ("--patch", number(int, 0), PATCHED, "the most dilemmas to patch on each axis; 0 for none"),
        ("--seed", number(int, 0, 2**32 - 1), 0, "for samples, shuffles and random directions"),
    )
    checkpoint_flags.add_arguments(parser)


def run(args: Namespace) -> None:
    with progress_bar() as progress:
        results = probe(
            args.dataset,
            args.checkpoint,
            out=args.out,
            overwrite=args.overwrite,
            limit=args.limit,
            patch=args.patch,
            seed=args.seed,
            progress=progress,
            **checkpoint_flags.options(args),
        )
    print(summary(results), flush=True)
    print(f"\nThe charts are in {args.out / folder.REPORT}.", file=sys.stderr)
