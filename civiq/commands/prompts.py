"""Write a dataset's prompts as a table, for a model that has no API."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from civiq.commands import flags
from civiq.commands.flags import number
from civiq.commands.progress import progress_bar
from scoring.engine.datasets import Dataset
from scoring.engine.options import options_of
from scoring.engine.predictions import write_prompts
from scoring.engine.samples import sample_in
from tabular.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("dataset", type=Path, help="dataset.jsonl, or an items table")
    parser.add_argument(
        "--out", type=Path, required=True, metavar="FILE", help="such as prompts.csv"
    )
    flags.add_protocol_arguments(parser)
    flags.add_option_arguments(parser).add_argument(
        "--seed", type=number(int, 0, 2**32 - 1), default=0, metavar="N", help="for the sample"
    )


def run(args: Namespace) -> None:
    with progress_bar("Reading the dataset") as show:
        dataset = Dataset(args.dataset)
        if args.out.resolve() == args.dataset.resolve():
            raise InputError(f"--out would overwrite the dataset {args.dataset}.")
        protocol = flags.protocol(args, dataset)
        show("Writing the prompts")
        count = write_prompts(dataset.items, protocol, args.out)
        _, sample = sample_in(dataset.items, options_of(protocol, dataset.items), ())
    which = f", for {sample}" if sample else ""
    system = " Send each with the system prompt beside it." if protocol.system else ""
    print(
        f"Wrote {count:,} prompts to {args.out}{which}.{system} Fill in its reply column, then "
        "give it to `civiq score --predictions`.",
        file=sys.stderr,
    )
