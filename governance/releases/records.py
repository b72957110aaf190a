"""Build, write and read the lines of a release's dataset."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from governance.releases.disclosure import EVERYONE, Cells
from governance.releases.modelled.figures import Modelled
from governance.releases.waves import CHANGE_FIELDS
from items.kinds import DETAILS, IN_TABLES
from surveys.sampling.error_bound import Z
from tabular.steps import steps
from weighting.dataset import MEASURED, MODELLED, DatasetItem, format_version
from weighting.runs.membership import WAVE

# Until it is written, a record holds its modelled figures as a `Modelled`, which is far smaller.
Record = dict[str, Any]

# Named one by one, so that nothing which a run's dataset gains is released by accident.
WORDING = ("item_id", "kind", "topic", "text", "options", "answer", "rationale", "difficulty")
_SOMETIMES_EMPTY = (
    "details",
    "shares",
    "subgroups",
    "translations",
    "modelled",
    "waves",
    "changes",
)
HIDDEN = {"shares": None, "n": 0, "effective_n": None, "figures_from": None, "se": None}

_TEXT, _WHOLE, _NUMBERS = pa.string(), pa.int64(), pa.list_(pa.float64())
_FIGURES = {"shares": _NUMBERS, "n": _WHOLE, "effective_n": pa.float64(), "figures_from": _WHOLE}
_MODELLED_CELL = {
    **dict.fromkeys(("variable", "level"), _TEXT),
    **dict.fromkeys(("shares", "low", "high"), _NUMBERS),
    "shared_error": pa.float64(),
    "figures_from": _WHOLE,
}
_WAVE_CELL = {
    "wave": _TEXT,
    "order": _WHOLE,
    **_FIGURES,
    **dict.fromkeys(("mean", "mean_se", "agree", "agree_se"), pa.float64()),
    "df": _WHOLE,
}
_CHANGE = {"from_wave": _TEXT, "to_wave": _TEXT, **dict.fromkeys(CHANGE_FIELDS, pa.float64())}
_TYPES = {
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
    "waves": pa.list_(pa.struct(_WAVE_CELL)),
    "changes": pa.list_(pa.struct(_CHANGE)),
    "modelled": pa.list_(pa.struct(_MODELLED_CELL)),
    "ground_truth": _TEXT,
    "canary": _TEXT,
}
_ROWS_AT_ONCE = 1000


def record_of(item: DatasetItem, cells: Cells, persona: str, waves: Sequence[str] = ()) -> Record:
    """Return an item's line of the dataset, with only the figures in `cells`.

    `waves` names the run's waves in order, if it has any.
    """
    by_wave = [
        {"wave": name, "order": order, **cells[WAVE, name].figures}
        for order, name in enumerate(waves, 1)
        if (WAVE, name) in cells
    ]
    return {
        "format_version": format_version(item.details, MEASURED),
        **{name: getattr(item, name) for name in (*WORDING, "provenance")},
        "persona": persona,
        "details": _details(item),
        "translations": list(item.translations),
        **(cells[EVERYONE].figures if cells else HIDDEN),
        "subgroups": [
            {"variable": variable, "level": level, **cell.figures}
            for (variable, level), cell in cells.items()
            if variable not in ("", WAVE)
        ],
        "simulated": item.simulated,
        **({"waves": by_wave} if waves else {}),
    }


def _details(item: DatasetItem) -> dict[str, str] | None:
    """Return all the details of the item's kind, or None for a scale that declares nothing."""
    kind = IN_TABLES[item.kind]
    if kind.has_scale and not item.details:
        return None
    return {each.name: item.details.get(each.name, "") for each in kind.details} or None


def with_modelled(record: Record, modelled: Modelled | None, ground_truth: str) -> Record:
    """Add an item's modelled figures. As the ground truth, everyone's take the place of `shares`.

    An item without any keeps its measured shares, and its line says so.
    """
    record = record | {
        "format_version": format_version(record["details"] or {}, ground_truth),
        "modelled": modelled or [],
        "ground_truth": ground_truth if modelled else MEASURED,
    }
    if modelled and ground_truth == MODELLED:
        shares, low, high = modelled.percents[0] / 100
        errors = ((high - low) / (2 * Z)).round(2)
        record |= {"shares": shares.tolist(), "se": errors.tolist()}
        record["figures_from"] = modelled.source
    return record


def shapes_first(records: Sequence[Record]) -> list[Record]:
    """Move the first record of each shape to the front.

    Readers guess each column's type from the first lines, so those show every column filled.
    """
    firsts: dict[tuple[Any, ...], int] = {}
    for place, record in enumerate(records):
        firsts.setdefault(
            (record["kind"], *(bool(record.get(name)) for name in _SOMETIMES_EMPTY)), place
        )
    leading = set(firsts.values())
    return [records[p] for p in sorted(range(len(records)), key=lambda place: place not in leading)]


def write_lines(records: Sequence[Record], path: Path) -> None:
    # ASCII, since some readers also end a line at U+2028.
    with path.open("wb") as file:
        for record in steps(records, "line"):
            file.write(json.dumps(_in_full(record)).encode() + b"\n")


def read_lines(path: Path) -> list[Record]:
    """Read a release's records without their modelled figures, which are most of the file."""
    with path.open("rb") as file:
        return [json.loads(line) | {"modelled": None} for line in file]


def write_parquet(records: Sequence[Record], path: Path) -> None:
    schema = pa.schema({name: _TYPES[name] for name in records[0]})
    with pq.ParquetWriter(path, schema) as writer:
        for start in steps(range(0, len(records), _ROWS_AT_ONCE), "part"):
            some = map(_in_full, records[start : start + _ROWS_AT_ONCE])
            writer.write_table(pa.Table.from_pylist(list(some), schema))


def _in_full(record: Record) -> Record:
    modelled = record.get("modelled")
    return record | {"modelled": modelled.cells()} if modelled else record
