"""Test whether models keep their ranks on dilemmas across the levels of a factor."""

import json
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from rich.console import Console

from civiq.commands.flags import number
from civiq.commands.progress import progress_bar
from scoring.kinds.dilemma.scores import RUN_AS
from scoring.kinds.dilemma.share_tables import merged_models, read_results, shares_of
from scoring.kinds.dilemma.stability import SHUFFLES, Stability, stability
from scoring.report.table import Table
from scoring.report.terminal import shown_table
from tabular.errors import InputError
from tabular.messages import listed


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "results",
        type=Path,
        nargs="+",
        help="tables of model, item_id, share and factors, or folders of `civiq score --out`",
    )
    add("--factor", required=True, metavar="COLUMN", help="such as role, domain or language")
    add(
        "--where",
        type=_condition,
        action="append",
        default=[],
        metavar="COLUMN=LEVEL",
        help="use only these rows, such as one axis; may be given again",
    )
    add("--common", action="store_true", help="keep only the dilemmas that every model has")
    add("--seed", type=number(int, 0, 2**32 - 1), default=0, metavar="N", help="for the shuffles")
    add("--json", action="store_true", help="print W, p and the ranks as JSON")


def run(args: Namespace) -> None:
    with progress_bar("Reading the shares") as show:
        results = read_results(args.results, args.factor, args.where)
        shares = shares_of(results, args.factor, common=args.common)
        found = stability(shares, seed=args.seed, progress=show)
    if found.w is None:
        raise InputError(f"All models tie at every level of {args.factor}, so they have no ranks.")
    if args.json:
        tables = {name: getattr(found, name).to_dict("index") for name in ("means", "ranks")}
        print(json.dumps(vars(found) | tables), flush=True)
    else:
        print(
            f"Kendall’s W across {args.factor} is {found.w:.4f}, p = {found.p:.4f}, on "
            f"{found.dilemmas:,} dilemmas.\nOver {SHUFFLES:,} shuffles of the models’ labels it "
            f"averages {found.null_w:.4f}. A small p says that the ranks hold beyond chance."
        )
        Console().print(shown_table(_ranks(found)))
    if dropped := results["item_id"].nunique() - found.dilemmas:
        print(f"Warning: left out {dropped:,} dilemmas that some model lacks.", file=sys.stderr)
    if merged := merged_models(results):
        print(
            f"Warning: several files hold the same dilemmas for {listed(merged)}, and are averaged;"
            " to rank them apart, give each its own name in the column 'model'.",
            file=sys.stderr,
        )
    if len(axes := sorted(results["axis"].unique())) > 1:
        print(
            f"Warning: this pools the axes {listed(axes)}; choose one with --where axis=NAME.",
            file=sys.stderr,
        )
    if results[RUN_AS].nunique() > 1:
        print(
            "Warning: this ranks checkpoints’ probabilities beside written replies, so a gap need "
            "not be the models’.",
            file=sys.stderr,
        )
    if results["share"].max() > 1:
        print("Warning: some shares are over 1, so all need the same scale.", file=sys.stderr)


def _ranks(found: Stability) -> Table:
    table = Table("Mean share (rank)", list(found.means.index))
    for model in found.ranks.mean().sort_values().index:
        pairs = zip(found.means[model], found.ranks[model], strict=True)
        table.add(model, [f"{mean:.3f} ({rank:g})" for mean, rank in pairs], "plain")
    return table


def _condition(text: str) -> tuple[str, str]:
    column, equals, level = text.partition("=")
    if not (equals and column.strip()):
        raise ArgumentTypeError("must be a column and a level, such as language=original")
    return column.strip(), level.strip()
