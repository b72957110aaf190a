"""Write a dataset as a task that Inspect or lm-evaluation-harness runs without civiq."""

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path

from civiq.commands import flags
from civiq.commands.progress import progress_bar
from items.kinds import IN_TABLES
from scoring.engine.datasets import Dataset
from scoring.engine.protocol import DISTRIBUTIONS, LAYOUTS, MAX_SAMPLES, Protocol
from scoring.harnesses import inspect_task, lm_eval_task
from scoring.harnesses.carried_code import PACKAGE
from scoring.harnesses.folder import canary_in
from scoring.harnesses.lm_eval_task.export import CHAT
from scoring.kinds.registry import CHOICES, CHOICES_IN_WORDS
from tabular.errors import InputError

INSPECT, LM_EVAL = "inspect", "lm-eval"
WRITERS = {INSPECT: inspect_task.write_task, LM_EVAL: lm_eval_task.write_task}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("dataset", type=Path, help="dataset.jsonl from `weigh` or a release, or an items table")
    add("--out", type=Path, required=True, metavar="DIR", help="a folder for the task alone")
    add(
        "--harness",
        choices=WRITERS,
        default=INSPECT,
        help="Inspect, which asks a server, or lm-evaluation-harness, which reads a checkpoint’s "
        f"probabilities (default {INSPECT})",
    )
    add("--name", metavar="NAME", help="the task's name in the harness (default: the folder's)")
    flags.add_protocol_arguments(parser)
    add(
        "--distribution",
        choices=DISTRIBUTIONS,
        help=f"also compare whole distributions, got so ({LM_EVAL} always does, by logprobs)",
    )
    samples = flags.number(int, 2, MAX_SAMPLES)
    flags.add_numbers(parser, ("--samples", samples, Protocol.samples, "of each item, in sampling"))
    add(
        "--layout",
        choices=LAYOUTS,
        help=f"for {LM_EVAL}, what ends a value item’s prompt (default {LAYOUTS[0]})",
    )


def run(args: Namespace) -> None:
    if args.harness == LM_EVAL and args.distribution not in (None, "logprobs"):
        raise InputError(
            f"The task for {LM_EVAL} reads distributions from probabilities; "
            "leave --distribution out."
        )
    if args.harness == INSPECT and args.layout:
        raise InputError(f"--layout needs --harness {LM_EVAL}; a server always gets options last.")
    with progress_bar("Reading the dataset") as show:
        dataset, folder = Dataset(args.dataset), args.out.resolve()
        _require_own_folder(args.out, args.harness)
        protocol = Protocol(
            prompts=args.prompts,
            persona=flags.persona(args, dataset),
            distribution=args.distribution or "",
            samples=args.samples,
            layout=args.layout or "",
        )
        name, write = args.name or folder.name, WRITERS[args.harness]
        show("Writing the task")
        count = write(dataset.items, protocol, args.out, name, canary_in(args.dataset))
    print(
        f"Wrote a task of {count:,} prompts to {args.out}. Its README.md says how to run it.",
        file=sys.stderr,
    )
    if others := Counter(item.kind for item in dataset.items if item.kind not in CHOICES):
        kinds = ", ".join(f"{IN_TABLES[kind].label.lower()} ({n:,})" for kind, n in others.items())
        print(f"It asks only {CHOICES_IN_WORDS} items. Left out: {kinds}.", file=sys.stderr)


def _require_own_folder(folder: Path, harness: str) -> None:
    """A task has a README.md and a task.py, which must not replace the user's own."""
    if not folder.is_dir() or not any(folder.iterdir()):
        return
    # The first release called the folder of carried code `civiq_reader`.
    if not any((folder / name).is_dir() for name in (PACKAGE, "civiq_reader")):
        raise InputError(f"{folder} holds other files; give --out a new or empty folder.")
    if (earlier := LM_EVAL if (folder / CHAT).exists() else INSPECT) != harness:
        raise InputError(f"{folder} holds a task for {earlier}; give --out a new or empty folder.")
