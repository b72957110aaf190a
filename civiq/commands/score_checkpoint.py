"""Add the flags with which `civiq score` runs a local checkpoint, and carry out that run."""

import sys
from argparse import ArgumentParser, Namespace
from functools import partial

from civiq.commands import checkpoint_flags, score_live
from civiq.commands.progress import progress_bar
from scoring.engine.checkpoints.refusals import refuse_for_checkpoint
from scoring.engine.datasets import Dataset, user_cache
from scoring.engine.protocol import LAYOUTS, OPTIONS_LAST, STATEMENT_LAST
from scoring.engine.record import Record
from tabular.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    checkpoint_flags.add_arguments(parser).add_argument(
        "--layout",
        choices=LAYOUTS,
        help=f"what ends a value item’s prompt (default {STATEMENT_LAST}, which is quicker; a "
        f"server gets {OPTIONS_LAST})",
    )


def require_fitting_flags(args: Namespace) -> None:
    """Refuse a flag for servers beside --checkpoint, and one for checkpoints without it."""
    if args.checkpoint is None:
        for name, given in (checkpoint_flags.options(args) | {"layout": args.layout}).items():
            if given:
                raise InputError(f"{_flag(name)} needs --checkpoint.")
        return
    score_live.add_arguments(servers := ArgumentParser())
    refuse_for_checkpoint(vars(args), vars(servers.parse_args([])), _flag)


def ask(dataset: Dataset, args: Namespace) -> Record:
    from scoring.engine.checkpoints import runner

    protocol = score_live.protocol_of(args, dataset)
    with progress_bar() as show:
        record = runner.run(
            dataset.items,
            args.checkpoint,
            protocol,
            load=partial(checkpoint_flags.load, args),
            cache=None if args.no_cache else user_cache(),
            name=args.model,
            progress=show,
        )
    if args.persona is None and not protocol.persona:
        print(score_live.NO_PERSONA, file=sys.stderr)
    return record


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"
