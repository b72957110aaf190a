"""Read a sampling frame, and pick people from it.

The web process runs this through `frame_subprocess`.
"""

import hashlib
import heapq
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from surveys.sampling import limits
from surveys.sampling.allocation import Census
from tabular.errors import InputError
from tabular.header import name_key
from tabular.label_match import fold, fold_code
from tabular.messages import listed, quoted
from tabular.reader import read_table
from tabular.table import Table
from tabular.writer import write_table

ADDED_COLUMNS = ("ticket_code", "ticket_address")


@dataclass(frozen=True)
class Frame:
    table: Table
    census: Census
    members: list[dict[str, int]]  # for each stratum, its people's ids and rows


def count(*, path: Path, name: str, id_columns: list[str], columns: list[str]) -> Census:
    """Count a frame's people by stratum."""
    return read(path, name, id_columns, columns).census


def invite(
    *, path: Path, name: str, census: Census, seed: int, codes: list[list[str]], join: str, to: Path
) -> None:
    """Write the invitation list: from each stratum, as many people as it has `codes`."""
    frame = read(path, name, census.id_columns, census.columns)
    if frame.census.fingerprint != census.fingerprint:
        raise InputError(
            f"{name} does not hold the same people in the same strata as the frame that was"
            " counted; choose that file, or start a new draw."
        )
    rows = [
        members[person]
        for members, issued in zip(frame.members, codes, strict=True)
        for person in pick(list(members), len(issued), seed)
    ]
    every = [code for issued in codes for code in issued]
    added = dict(zip(ADDED_COLUMNS, (every, [join + code for code in every]), strict=True))
    write_table(frame.table.frame.loc[rows].assign(**added), to)


def pick(ids: Sequence[str], size: int, seed: int) -> list[str]:
    """Return a simple random sample: those whose SHA-256 of seed and id is lowest.

    Unlike a shuffle, this depends neither on the order of rows nor on a library's generator.
    """

    def lot(person: str) -> bytes:
        return hashlib.sha256(f"{seed}:{person}".encode()).digest()

    return sorted(heapq.nsmallest(size, ids, key=lot))


def read(path: Path, name: str, id_columns: list[str], columns: list[str]) -> Frame:
    """Read a frame and sort its people into strata, whatever the case of their cells."""
    keys = list(map(name_key, id_columns + columns))
    if len(set(keys)) < len(keys):
        raise InputError("Name each column once: it either tells people apart or makes strata.")
    table = read_table(path, required=id_columns + columns, name=name)
    _check_shape(table)
    cells = zip(*(table.column(column).tolist() for column in columns), strict=True)
    strata = cells if columns else [()] * len(table.frame)
    as_spelt: dict[tuple[str, ...], dict[str, int]] = defaultdict(dict)
    for (person, row), spelling in zip(_rows_by_id(table, id_columns).items(), strata, strict=True):
        as_spelt[spelling][person] = row

    members: dict[tuple[str, ...], dict[str, int]] = defaultdict(dict)
    labels: dict[tuple[str, ...], str] = {}
    # A stratum takes its commonest spelling as its label.
    for spelling in sorted(as_spelt, key=lambda each: (-len(as_spelt[each]), each)):
        key = tuple(map(fold_code, spelling))
        members[key] |= as_spelt.pop(spelling)
        labels.setdefault(key, " · ".join(cell or "(blank)" for cell in spelling) or "Everyone")
        if len(members) > limits.STRATA:
            raise InputError(
                f"{name} has more than the limit of {limits.STRATA} strata by {listed(columns)};"
                " use fewer columns, or group their values."
            )
    order = sorted(members)
    digest = hashlib.sha256()
    for key in order:
        digest.update("\n".join(["\t".join(key), *sorted(members[key]), "\n"]).encode())
    people = [len(members[key]) for key in order]
    census = Census(id_columns, columns, [labels[key] for key in order], people, digest.hexdigest())
    return Frame(table, census, [members[key] for key in order])


def _check_shape(table: Table) -> None:
    if table.frame.empty:
        raise InputError(f"{table.name} has a header and no people.")
    if len(table.frame) > limits.FRAME_ROWS:
        raise InputError(f"{table.name} has more than the limit of {limits.FRAME_ROWS:,} rows.")
    if taken := next(filter(None, map(table.find, ADDED_COLUMNS)), None):
        raise InputError(
            f"{table.name} has a column {quoted(taken)}, which the invitation list adds; remove it."
        )


def _rows_by_id(table: Table, id_columns: list[str]) -> dict[str, int]:
    """Return each person's row by their id, and refuse a blank or repeated id.

    Someone listed twice would have twice the chance, and could get two tickets.
    """
    found: dict[str, int] = {}
    named = " and ".join(id_columns)
    ids = zip(*(table.column(column).tolist() for column in id_columns), strict=True)
    for row, cells in zip(table.frame.index, ids, strict=True):
        person = "\t".join(map(fold, cells))
        if not person.strip():
            raise table.error(row, f"{named} is blank; fill it in, or remove the row")
        if person.strip() in ("total", "totals", "grand total"):
            raise table.error(row, "this is a row of totals, not a person: remove it")
        first = found.setdefault(person, row)
        if first == row:
            continue
        if table.frame.loc[row].equals(table.frame.loc[first]):
            raise table.error(row, f"it repeats row {first}; list each person once")
        raise table.error(
            row,
            f"{named} {listed(cells)} is already in row {first}; list each person once, or name"
            " columns that tell them apart",
        )
    return found
