"""Define the flags that commands share: bounded numbers, and how a dataset is put to a model."""

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace, _ActionsContainer
from collections.abc import Callable
from typing import Any

from scoring.engine.datasets import Dataset
from scoring.engine.options import text_or_file
from scoring.engine.personas import require_one_each, split_persona
from scoring.engine.protocol import PARAPHRASES, Protocol
from tabular.errors import InputError

Reader = Callable[[str], float]


def number(kind: type[float], low: float, high: float = math.inf) -> Reader:
    """Return an argparse type that reads a number from `low` to `high`."""

    def number(text: str) -> float:
        if not low <= kind(text) <= high:
            limits = f"at least {low}" if high == math.inf else f"from {low} to {high}"
            raise ArgumentTypeError(f"must be {limits}, not {text}")
        return kind(text)

    return number


def add_numbers(parser: _ActionsContainer, *flags: tuple[str, Reader, float, str]) -> None:
    """Add numeric flags, each given as its name, its reader, its default and its meaning."""
    for flag, kind, default, meaning in flags:
        told = f"{meaning} (default {default:g})"
        parser.add_argument(flag, type=kind, default=default, metavar="N", help=told)


def add_protocol_arguments(parser: _ActionsContainer) -> None:
    """Add the flags that say how a dataset is put to a model."""
    parser.add_argument(
        "--prompts",
        type=number(int, 1, PARAPHRASES),
        default=PARAPHRASES,
        metavar="N",
        help=f"paraphrases to ask each item under (default {PARAPHRASES})",
    )
    parser.add_argument(
        "--persona",
        action="append",
        metavar="TEXT",
        help="also ask as this member of the community, such as 'a Black American adult' "
        "(default: the one that a release names)",
    )
    parser.add_argument(
        "--plain", dest="persona", action="append_const", const="", help="leave that persona out"
    )


def add_option_arguments(parser: ArgumentParser) -> _ActionsContainer:
    """Add the flags for a sample and for prompts of one's own, and return their group."""
    options = parser.add_argument_group(
        "samples, personas and prompts of your own",
        "To score a persona against one group, give --persona 'age=18-29:a young adult', once for "
        "each group. Each TEXT here may also be the name of a file that holds it.",
    )
    add = options.add_argument
    add(
        "--limit",
        type=number(int, 1),
        metavar="N",
        help="take a sample of N items, stratified by kind and topic; --seed chooses which",
    )
    add("--system", "--system-message", metavar="TEXT", help="a system prompt")
    add(
        "--template",
        metavar="TEXT",
        help="a Jinja template for the prompts, with {{ text }} and {{ choices }}",
    )
    return options


def persona(args: Namespace, dataset: Dataset) -> str:
    """Return the persona that the flags ask for, or else the dataset's own."""
    if group_personas(args):
        raise InputError("Only `civiq score` and `civiq prompts` take a persona for a group.")
    return _persona_for_everyone(args, dataset)


def group_personas(args: Namespace) -> dict[str, str]:
    """Return the personas that stand for one group each."""
    pairs = [pair for pair in map(split_persona, args.persona or ()) if pair[0]]
    require_one_each([group for group, _ in pairs])
    return dict(pairs)


def protocol(args: Namespace, dataset: Dataset, **more: Any) -> Protocol:
    """Return the protocol that the shared flags ask for, with `more` of its fields."""
    return Protocol(
        prompts=args.prompts,
        persona=_persona_for_everyone(args, dataset),
        personas=group_personas(args),
        limit=args.limit or 0,
        sample_seed=args.seed,
        system=text_or_file(args.system or ""),
        template=text_or_file(args.template or ""),
        **more,
    )


def _persona_for_everyone(args: Namespace, dataset: Dataset) -> str:
    given = [text for group, text in map(split_persona, args.persona or ()) if not group]
    if len(set(given) - {""}) > 1:
        raise InputError(
            "Only one --persona can stand for everyone. Name the group of each other one, as in "
            "--persona 'age=18-29:a young adult'."
        )
    return given[-1] if given else dataset.persona
