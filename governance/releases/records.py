"""Build, write and read the lines of a release's dataset."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from governance.releases.disclosure import EVERYONE, Cells
from items.kinds import DETAILS, IN_TABLES
from weighting.dataset import FORMAT_VERSIONS, DatasetItem

Record = dict[str, Any]

# Named one by one, so that nothing which a run's dataset gains is released by accident.
WORDING = ("item_id", "kind", "topic", "text", "options", "answer", "rationale", "difficulty")
_SOMETIMES_EMPTY = ("shares", "subgroups", "translations")
HIDDEN = {"shares": None, "n": 0, "effective_n": None, "figures_from": None, "se": None}

_TEXT, _WHOLE, _NUMBERS = pa.string(), pa.int64(), pa.list_(pa.float64())
_FIGURES = {"shares": _NUMBERS, "n": _WHOLE, "effective_n": pa.float64(), "figures_from": _WHOLE}
SCHEMA = pa.schema(
    {
        "format_version": _WHOLE,
        **dict.fromkeys(WORDING, _TEXT),
        "options": pa.list_(_TEXT),
        "answer": _WHOLE,
        "provenance": _TEXT,
        "persona": _TEXT,
        "details": pa.struct(dict.fromkeys(DETAILS, _TEXT)),
        "translations": pa.list_(
            pa.struct({"language": _TEXT, "text": _TEXT, "options": pa.list_(_TEXT)})
        ),
        **_FIGURES,
        "se": _NUMBERS,
        "subgroups": pa.list_(pa.struct({"variable": _TEXT, "level": _TEXT, **_FIGURES})),
        "simulated": pa.bool_(),
        "canary": _TEXT,
    }
)


def record_of(item: DatasetItem, cells: Cells, persona: str) -> Record:
    """Return an item's line of the dataset, with only the figures in `cells`."""
    return {
        "format_version": FORMAT_VERSIONS[item.ground_truth],
        **{name: getattr(item, name) for name in (*WORDING, "provenance")},
        "persona": persona,
        "details": {
            each.name: item.details.get(each.name, "") for each in IN_TABLES[item.kind].details
        }
        or None,
        "translations": list(item.translations),
        **(cells[EVERYONE].figures if cells else HIDDEN),
        "subgroups": [
            {"variable": variable, "level": level, **cell.figures}
            for (variable, level), cell in cells.items()
            if variable
        ],
        "simulated": item.simulated,
    }


def shapes_first(records: Sequence[Record]) -> list[Record]:
    """Move the first record of each shape to the front.

    Readers guess each column's type from the first lines, so those show every column filled.
    """
    firsts: dict[tuple[Any, ...], int] = {}
    for place, record in enumerate(records):
        firsts.setdefault(
            (record["kind"], *(bool(record[name]) for name in _SOMETIMES_EMPTY)), place
        )
    leading = set(firsts.values())
    return [records[p] for p in sorted(range(len(records)), key=lambda place: place not in leading)]


def write_lines(records: Sequence[Record], path: Path) -> None:
    # ASCII, since some readers also end a line at U+2028.
    path.write_bytes(b"".join(json.dumps(record).encode() + b"\n" for record in records))


def read_lines(path: Path) -> list[Record]:
    return list(map(json.loads, path.read_bytes().splitlines()))


def write_parquet(records: Sequence[Record], path: Path) -> None:
    pq.write_table(pa.Table.from_pylist(list(records), SCHEMA), path)
