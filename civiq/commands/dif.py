"""Find test items that two groups of the same ability answer differently."""

import argparse
import json
import sys
from pathlib import Path

from rich.console import Console

from civiq.commands.progress import progress_bar
from tabular.plurals import counted
from weighting.psychometrics import dif, dif_report
from weighting.psychometrics.scored_file import read_scored


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("scored", type=Path, help="a table of respondent_id, the group and a 0/1 column per item")
    add("--group", required=True, metavar="COLUMN", help="the column that holds the groups")
    add("--reference", required=True, metavar="LEVEL", help="the group to compare the others with")
    add(
        "--focal",
        action="append",
        default=[],
        metavar="LEVEL",
        help="compare only this group with it; may be repeated (default: every other group)",
    )
    add(
        "--ignore",
        action="append",
        default=[],
        metavar="COLUMN",
        help="a column that is no item, such as a total; may be repeated",
    )
    add("--json", action="store_true", help="print a list with an entry per item and focal group")


def run(args: argparse.Namespace) -> None:
    with progress_bar("Reading the table") as show:
        scored = read_scored(
            args.scored,
            group=args.group,
            reference=args.reference,
            focal=args.focal,
            ignore=args.ignore,
        )
        show("Estimating abilities")
        matching = dif.match(scored.scores)
        show("Comparing the groups")
        tests = dif.compare(scored.scores, matching, list(scored.contrasts.values()))
    if args.json:
        print(json.dumps(dif_report.as_json(scored, matching, tests), allow_nan=False), flush=True)
    else:
        Console().print(dif_report.as_text(scored, matching, tests))
    for warning in scored.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    if untested := int(tests["p"].isna().sum()):
        print(
            f"Warning: {counted(untested, 'comparison')} could not be made: at no level of ability"
            " were there both groups, and both right and wrong answers.",
            file=sys.stderr,
        )
