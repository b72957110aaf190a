"""Weight a sample to its population by raking, and estimate each item's shares."""

import argparse
import sys
from typing import Any

from civiq.commands import weigh_inputs
from weighting.outputs import write_outputs
from weighting.pipeline import Options, weigh_files
from weighting.wording import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    weigh_inputs.add_arguments(parser)
    add = parser.add_argument
    add(
        "--margins",
        type=_names,
        metavar="A,B",
        help="the variables to rake, such as age:sex,region (default: all in the targets)",
    )
    add(
        "--base-weight",
        metavar="COLUMN",
        help="the column of weights to start from (default: base_weight, if there is one)",
    )


def run(args: argparse.Namespace) -> None:
    if not (inputs := weigh_inputs.inputs_of(args)):
        return
    weighing = weigh_files(inputs, Options(args.margins, args.base_weight))
    written = write_outputs(weighing, args.out)
    _print_summary(weighing.summary(), [margin.variable for margin in weighing.margins])
    print(f"Wrote {', '.join(written)} to {args.out}", flush=True)
    for warning in weighing.warnings:
        print(f"Warning: {warning}", file=sys.stderr)


def _names(text: str) -> list[str]:
    names = [name.strip() for name in text.split(",") if name.strip()]
    if not names:
        raise argparse.ArgumentTypeError("name at least one variable")
    return names


def _print_summary(summary: dict[str, Any], margins: list[str]) -> None:
    if summary["simulated"]:
        print("SIMULATED: these results include simulated respondents and describe no community.")
    excluded = f" ({summary['excluded']:,} more excluded)" if summary["excluded"] else ""
    print(f"Raked {counted(summary['respondents'], 'respondent')}{excluded} on", ", ".join(margins))
    print(f"  Effective size  {summary['effective_n']:,.2f}")
    print(f"  Design effect   {summary['design_effect']:.2f}")
    print(f"  Weights         {summary['min_weight']:.3f} to {summary['max_weight']:.3f}")
    if summary["items"]:
        print(f"  Answers         {summary['answers']:,} to {counted(summary['items'], 'item')}")
