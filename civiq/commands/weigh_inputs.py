"""The flags of `civiq weigh` that name its files and say how to read them."""

import argparse
from pathlib import Path

from weighting.inputs import Inputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("respondents", type=Path, help="a table of respondent_id and one column per demographic")
    add("--targets", type=Path, required=True, metavar="FILE", help="variable, level, target")
    add("--out", type=Path, required=True, metavar="DIR", help="the folder for the results")
    add(
        "--responses",
        type=Path,
        metavar="FILE",
        help="respondent_id, item_id, option; or respondent_id and one column per item",
    )
    add("--items", type=Path, metavar="FILE", help="item_id, text, option_1 … option_k")


def inputs_of(args: argparse.Namespace) -> Inputs | None:
    """None where the command has nothing more to do."""
    return Inputs(args.respondents, args.targets, args.responses, args.items)
