"""Gather a module's rows, and write rows as a Markdown table."""

import traceback
from collections.abc import Iterable
from importlib import import_module

from benchmarks.waits import Bench, MissingPeer, Row

HEADINGS = ("Work", "Measured", "Peer or floor, in the same run", "Goal", "Result")
MISSED = "**missed**"


def measure(module: str, bench: Bench) -> list[Row]:
    """Return a module's rows. One that breaks keeps those that it gave, and counts as a miss."""
    rows, name = [], module.rpartition(".")[2]
    try:
        for row in import_module(module).rows(bench):
            rows.append(row)
    except MissingPeer as error:
        rows.append(Row(f"The rest of `{name}`", "not measured", str(error)))
    except (Exception, SystemExit) as error:
        traceback.print_exc()
        rows.append(Row(f"The rest of `{name}`", f"failed: {type(error).__name__}", is_met=False))
    return rows


def result(row: Row) -> str:
    if row.is_met is None:
        return "not judged" if row.goal else ""
    return "met" if row.is_met else MISSED


def markdown(headings: Iterable[str], lines: Iterable[Iterable[str]]) -> str:
    headings = list(headings)
    cells = ([cell.replace("|", r"\|") for cell in line] for line in lines)
    head, *body = (f"| {' | '.join(line)} |" for line in (headings, *cells))
    return "\n".join([head, "|---" * len(headings) + "|", *body])
