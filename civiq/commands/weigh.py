"""Weight a sample to its population, and estimate each item's shares."""

import argparse
import sys
from dataclasses import fields
from textwrap import fill
from typing import Any

from civiq.commands import weigh_inputs
from civiq.commands.progress import progress_bar
from tabular.plurals import counted
from weighting.model_verdicts import overview
from weighting.outputs import write_outputs
from weighting.pipeline import weigh_files
from weighting.run_options import METHODS, Options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    weigh_inputs.add_arguments(parser)
    add = parser.add_argument
    add(
        "--margins",
        type=_names,
        action="extend",
        metavar="A,B",
        help="the variables to weight on, such as age:sex,region (default: all in the targets)",
    )
    add(
        "--base-weight",
        metavar="COLUMN",
        help="the column of weights to start from (default: base_weight, if there is one)",
    )
    add("--method", choices=METHODS, default="rake", help="default: rake")
    add(
        "--bounds",
        type=float,
        nargs=2,
        metavar=("L", "U"),
        help="limit the factor on each base weight, such as 0.3 3; logit needs them",
    )
    add(
        "--trim",
        type=float,
        metavar="CAP",
        help="cap each weight at this many times the average, such as 5, and rake again",
    )
    add(
        "--cluster",
        metavar="COLUMN",
        help="people with the same value resemble each other (default: event, if there is one)",
    )
    add(
        "--no-by-event",
        dest="by_event",
        action="store_false",
        help="do not take the column event for the clusters",
    )
    add("--strata", metavar="COLUMN", help="the strata of the draw, in which clusters are nested")
    add("--wave", metavar="COLUMN", help="weight each wave by itself, and estimate the changes")
    add(
        "--wave-order",
        nargs="+",
        default=[],
        metavar="WAVE",
        help="the waves from first to last, if their names do not tell",
    )
    add(
        "--merge",
        nargs="+",
        action="append",
        default=[],
        metavar=("VARIABLE", "LEVEL"),
        help="make these levels one, such as: age 65-74 75+; may be given again",
    )
    add(
        "--merge-under",
        type=int,
        default=0,
        metavar="N",
        help="merge each level of fewer than N people with its neighbour in the targets",
    )
    add(
        "--by",
        type=_names,
        action="extend",
        default=[],
        metavar="A,B",
        help="also estimate within these subgroups, or by the answers to these items",
    )
    add(
        "--modelled",
        action="store_true",
        help="also model every subgroup's shares on every item, from people's other answers",
    )
    add(
        "--replicates", type=int, default=0, metavar="N", help="write N bootstrap replicate weights"
    )
    add(
        "--seed",
        type=int,
        default=0,
        metavar="N",
        help="for the replicates and held-out answers (default: 0)",
    )


def run(args: argparse.Namespace) -> None:
    options = Options(**{field.name: getattr(args, field.name) for field in fields(Options)})
    if not (inputs := weigh_inputs.inputs_of(args, options)):
        return
    with progress_bar("Reading the files") as show:
        weighing = weigh_files(inputs, options, show)
        written = write_outputs(weighing, args.out, show)
    _print_summary(weighing.summary())
    if weighing.modelled:
        print("Modelled shares, which are estimates and not counts:")
        for finding in overview(weighing.verdicts):
            print(fill(finding, 88, initial_indent="  ", subsequent_indent="  "))
    print(f"Wrote {', '.join(written)} to {args.out}", flush=True)
    for warning in weighing.warnings:
        print(f"Warning: {warning}", file=sys.stderr)


def _names(text: str) -> list[str]:
    names = [name.strip() for name in text.split(",") if name.strip()]
    if not names:
        raise argparse.ArgumentTypeError("name at least one variable")
    return names


def _print_summary(summary: dict[str, Any]) -> None:
    if summary["simulated"]:
        print("SIMULATED: these results include simulated respondents and describe no community.")
    excluded = f" ({summary['excluded']:,} more excluded)" if summary["excluded"] else ""
    people = counted(summary["respondents"], "respondent")
    margins = f" on {', '.join(summary['margins'])}" if summary["margins"] else ""
    print(f"{summary['method']} of {people}{excluded}{margins}")
    print(f"  Effective size  {summary['effective_n']:,.2f}")
    print(f"  Design effect   {summary['design_effect']:.2f} (Kish's, of the weights only)")
    print(f"  Weights         {summary['min_weight']:.3f} to {summary['max_weight']:.3f}")
    if trimming := summary["trimming"]:
        print(
            f"  Trimmed         {trimming['capped']:,} at the cap (before: weights up to "
            f"{trimming['max_weight_before']:.3f}, design effect "
            f"{trimming['design_effect_before']:.2f})"
        )
    if summary["shared_clusters"]:
        alone = summary["unclustered"]
        others = f", and {counted(alone, 'respondent')} in none" if alone else ""
        print(f"  Clusters        {summary['shared_clusters']:,}{others}")
    if summary["strata"]:
        print(f"  Strata          {summary['strata']:,}")
    if summary["shared_clusters"] or summary["strata"]:
        print(f"  Deg. of freedom {_degrees_of_freedom(summary)}")
    if summary["items"]:
        print(f"  Answers         {summary['answers']:,} to {counted(summary['items'], 'item')}")


def _degrees_of_freedom(summary: dict[str, Any]) -> str:
    """Give those that intervals use, and R's where they differ, since replicates need them."""
    used, in_r = summary["interval_degrees_of_freedom"], summary["degrees_of_freedom"]
    if used in (None, in_r):
        return f"{in_r:,}"
    return f"about {used:,} in intervals (R's survey counts {in_r:,})"
