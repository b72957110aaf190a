"""Write a dataset's prompts as a table, for a model that has no API."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from civiq.commands import flags
from scoring.engine.datasets import Dataset
from scoring.engine.predictions import write_prompts
from scoring.engine.protocol import Protocol
from tabular.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("dataset", type=Path, help="dataset.jsonl, or an items table")
    parser.add_argument(
        "--out", type=Path, required=True, metavar="FILE", help="such as prompts.csv"
    )
    flags.add_protocol_arguments(parser)


def run(args: Namespace) -> None:
    dataset = Dataset(args.dataset)
    if args.out.resolve() == args.dataset.resolve():
        raise InputError(f"--out would overwrite the dataset {args.dataset}.")
    protocol = Protocol(prompts=args.prompts, persona=flags.persona(args, dataset))
    count = write_prompts(dataset.items, protocol, args.out)
    print(
        f"Wrote {count:,} prompts to {args.out}. Fill in its reply column, then give it to "
        "`civiq score --predictions`.",
        file=sys.stderr,
    )
