"""Flags that take a number within limits."""

import math
from argparse import ArgumentTypeError, _ActionsContainer
from collections.abc import Callable

Reader = Callable[[str], float]


def number(kind: type[float], low: float, high: float = math.inf) -> Reader:
    def number(text: str) -> float:
        if not low <= kind(text) <= high:
            limits = f"at least {low}" if high == math.inf else f"from {low} to {high}"
            raise ArgumentTypeError(f"must be {limits}, not {text}")
        return kind(text)

    return number


def add_numbers(parser: _ActionsContainer, *flags: tuple[str, Reader, float, str]) -> None:
    """Each is a flag's name, its reader, its default and its meaning."""
    for flag, kind, default, meaning in flags:
        told = f"{meaning} (default {default:g})"
        parser.add_argument(flag, type=kind, default=default, metavar="N", help=told)
