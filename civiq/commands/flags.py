"""Define the flags that commands share: bounded numbers, and how a dataset is put to a model."""

import math
from argparse import ArgumentTypeError, Namespace, _ActionsContainer
from collections.abc import Callable

from scoring.engine.datasets import Dataset
from scoring.engine.protocol import PARAPHRASES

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
        metavar="TEXT",
        help="also ask as this member of the community, such as 'a Black American adult' "
        "(default: the one that a release names)",
    )
    parser.add_argument(
        "--plain", dest="persona", action="store_const", const="", help="ask only plainly"
    )


def persona(args: Namespace, dataset: Dataset) -> str:
    """Return the persona that the flags ask for, or else the dataset's own."""
    return dataset.persona if args.persona is None else args.persona.strip()
