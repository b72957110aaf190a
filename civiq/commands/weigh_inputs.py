"""Define the flags of `civiq weigh` that name its files and say how to read them."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from tabular import limits
from tabular.errors import InputError
from weighting.inputs.layout import Layout, columns_from, names_from
from weighting.inputs.preview import Preview
from weighting.run_options import Options

if TYPE_CHECKING:
    from weighting.inputs.files import Inputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("respondents", type=Path, help="a table of respondent_id and one column per demographic")
    add(
        "--targets",
        type=Path,
        metavar="FILE",
        help="variable, level, target (default: none, and the base weights are used as they are)",
    )
    add("--out", type=Path, metavar="DIR", help="the folder for the results")
    add("--items", type=Path, metavar="FILE", help="item_id, text, option_1 … option_k")
    add("--groups", type=Path, metavar="FILE", help="group, variable, level, match, target")
    add_reading_arguments(parser)
    add("--census", type=Path, metavar="FILE", help="a Census table whose columns the targets name")
    add("--area", metavar="NAME", help="the row of the Census table, such as Georgia")


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the flags for reading files, which `civiq answers import` shares."""
    parser.add_argument(
        "--responses",
        type=Path,
        metavar="FILE",
        help="respondent_id, item_id, option; or an id and one column per item",
    )
    add = parser.add_argument_group("files from other tools").add_argument
    add("--preview", action="store_true", help="show how each column is read, and write nothing")
    add(
        "--id",
        type=names_from,
        default=[],
        metavar="COLUMN",
        help="the column of ids, several as in year,id, or row (default: the tool's own)",
    )
    add(
        "--column",
        action="append",
        default=[],
        metavar="NAME=COLUMN",
        help="the column that holds a demographic or an item, such as age=Q3; may be given again",
    )
    add(
        "--value-labels",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="variable, code, label; may be given again",
    )
    add("--codes-are-options", action="store_true", help="each code is the option's number")
    add(
        "--missing",
        action="append",
        default=[],
        metavar="VALUE",
        help="a value that means no answer, such as -99; may be given again",
    )
    add(
        "--header-rows",
        type=_header_rows,
        metavar="N",
        help="how many rows the header has (default: as the tool writes it)",
    )


def layout_of(args: argparse.Namespace) -> Layout:
    columns = columns_from(args.column)
    return Layout(args.id, columns, args.missing, args.codes_are_options, args.header_rows)


def inputs_of(args: argparse.Namespace, options: Options) -> "Inputs | None":
    """Return the files that the flags name, or None once a --preview has been shown."""
    from weighting.inputs.files import Inputs

    uses = dict.fromkeys(args.by, "subgroup") | options.design_columns
    inputs = Inputs(
        args.respondents,
        args.targets,
        args.responses,
        args.items,
        value_labels=args.value_labels,
        census=args.census,
        area=args.area,
        layout=layout_of(args),
        personal=[*options.design_columns, *filter(None, [args.base_weight])],
        groups=args.groups,
    )
    if args.preview:
        from weighting.dry_run import preview_inputs

        show(preview_inputs(inputs, options, uses))
        return None
    if args.out is None:
        raise InputError("Name a folder for the results with --out, or ask for a --preview.")
    return inputs


def show(preview: Preview) -> None:
    """Print a preview. Files that could not be used end the command with their first problem."""
    print(*preview.lines(), sep="\n", flush=True)
    if preview.problems:
        raise InputError(preview.problems[0])


def _header_rows(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= limits.HEADER_ROWS):
        raise argparse.ArgumentTypeError(f"give a number from 1 to {limits.HEADER_ROWS}")
    return int(text)
