"""Write a dataset as a task that Inspect runs without civiq."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from civiq.commands import flags
from scoring.engine.datasets import Dataset
from scoring.engine.protocol import Protocol
from scoring.harnesses.inspect_task import canary_in, write_task
from tabular.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("dataset", type=Path, help="dataset.jsonl from `weigh` or a release, or an items table")
    add("--out", type=Path, required=True, metavar="DIR", help="a folder for the task alone")
    add("--name", metavar="NAME", help="the task's name in Inspect (default: the folder's)")
    flags.add_protocol_arguments(parser)


def run(args: Namespace) -> None:
    dataset, folder = Dataset(args.dataset), args.out.resolve()
    # The task has a README.md and a task.py, which must not replace the user's own.
    if folder.is_dir() and any(folder.iterdir()) and not (folder / "civiq_reader").is_dir():
        raise InputError(f"{args.out} holds other files; give --out a new or empty folder.")
    protocol = Protocol(prompts=args.prompts, persona=flags.persona(args, dataset))
    name = args.name or folder.name
    count = write_task(dataset.items, protocol, args.out, name, canary_in(args.dataset))
    print(
        f"Wrote a task of {count:,} prompts to {args.out}. Its README.md says how to run it.",
        file=sys.stderr,
    )
