"""Hold what a user says about how to read files of respondents and answers."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tabular.errors import InputError
from tabular.messages import quoted

# As the name of the id column, it numbers the rows of a file that has none.
ROW = "row"
# What the columns of an import's sampling design are used for.
BASE_WEIGHT, STRATUM, CLUSTER = "base weight", "stratum", "cluster"


class File(NamedTuple):
    """Point to one file. `name` stands for an upload in messages, and gives its format."""

    path: Path
    name: str | None = None

    def digest(self) -> str:
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class Files:
    respondents: File
    responses: File | None = None
    value_labels: Sequence[File] = ()


@dataclass(frozen=True)
class Layout:
    id_columns: Sequence[str] = ()
    columns: Mapping[str, str] = field(default_factory=dict)  # the file's column, by civiq's name
    missing: Sequence[str] = ()
    codes_are_options: bool = False
    header_rows: int | None = None
    # By variable, what to read for each value. It applies after any value labels.
    recodes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    # An import's column for each use in its design. A blank says that there is none.
    design: Mapping[str, str] = field(default_factory=dict)


def columns_from(lines: Iterable[str]) -> dict[str, str]:
    """Read which column holds what, from lines such as `age=How old are you?`."""
    columns: dict[str, str] = {}
    for line in filter(str.strip, lines):
        name, _, column = (part.strip() for part in line.partition("="))
        if not (name and column):
            raise InputError(
                f"{quoted(line)} must give a demographic or an item, then =, then the file's"
                " column, such as age=Q3."
            )
        if columns.setdefault(name, column) != column:
            raise InputError(f"{quoted(name)} is given two columns; keep one.")
    return columns


def names_from(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]
