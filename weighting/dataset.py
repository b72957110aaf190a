"""Write and read the weighted dataset, which holds one item a line in JSON.

`civiq weigh` writes it, and `civiq score` reads it.
"""

import codecs
import math
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from itertools import chain
from pathlib import Path
from typing import Any, NotRequired, TypedDict

from pydantic_core import from_json, to_json

from items.kinds import CHECKS, DETAILS, IN_TABLES
from items.scale_details import declarations
from items.table import ItemRow, read_items
from items.wording import Wording
from tabular.atomic_files import staged_file
from tabular.errors import InputError
from tabular.messages import quoted
from tabular.steps import steps
from weighting.cycle_collection import without_cycle_collection

MEASURED, MODELLED = "measured", "modelled"
# By what `shares` holds. An older reader refuses version 2, and so never takes a model for a count.
FORMAT_VERSIONS = {MEASURED: 1, MODELLED: 2}
# That of a line which declares its scale. An older reader would drop the declaration in silence.
WITH_DECLARED_SCALE = 3
# The variable and the level of the modelled figures for everyone.
ALL = "all"
# Wide enough for shares that were rounded to whole percentages. Where all were rounded by a full
# half point, their sum in floats can pass the limit by a hair.
ROUNDING_PER_SHARE = 0.005 + 1e-12


class Cell(TypedDict):
    """Hold one subgroup's answers to one item."""

    variable: str
    level: str
    shares: list[float]
    n: int
    effective_n: float
    shared_error: NotRequired[float | None]  # the most that is common to all items


class WaveCell(TypedDict):
    """Hold one wave's answers to one item. `order` counts the waves from 1, in order of time.

    `mean` and `agree`, the share who agree, are None where the item has none. Over its `_se`, which
    is widened where clusters are few, the error of each follows Student's t on `df`.
    """

    wave: str
    order: int
    shares: list[float]
    n: int
    effective_n: float
    mean: NotRequired[float | None]
    mean_se: NotRequired[float | None]
    mean_n: NotRequired[int]  # the answers that are on the scale
    agree: NotRequired[float | None]
    agree_se: NotRequired[float | None]
    df: NotRequired[float | None]


class ModelledCell(TypedDict):
    """Hold one group's modelled shares of one item, with their 95% intervals.

    `shared_error` sizes the part of the group's error that is common to all items.
    """

    variable: str
    level: str
    shares: list[float]
    low: list[float]
    high: list[float]
    shared_error: NotRequired[float | None]


class Translation(TypedDict):
    language: str
    text: str
    options: list[str]


@dataclass(frozen=True, kw_only=True)
class DatasetItem:
    """Hold an item with the community's weighted answers. Options and `answer` count from 1.

    `shares` are of all `waves` together, unless `wave` names the one that they are of.
    """

    item_id: str
    kind: str = "value"
    topic: str = ""
    text: str
    options: tuple[str, ...]
    answer: int | None = None
    rationale: str = ""
    difficulty: str = ""
    provenance: str = ""
    persona: str = ""
    details: dict[str, str] = field(default_factory=dict)
    translations: tuple[Translation, ...] = ()
    shares: tuple[float, ...] | None = None
    se: tuple[float, ...] | None = None
    n: int = 0
    effective_n: float | None = None
    simulated: bool = False
    subgroups: tuple[Cell, ...] = ()
    modelled: tuple[ModelledCell, ...] = ()
    ground_truth: str = MEASURED
    waves: tuple[WaveCell, ...] = ()
    wave: str = ""

    @classmethod
    def from_row(cls, row: ItemRow) -> "DatasetItem":
        return cls(**{name: getattr(row, name) for name in _OF_ROWS})


_FIELDS = [each.name for each in fields(DatasetItem)]
_OF_ROWS = [each.name for each in fields(ItemRow) if each.name in _FIELDS]
_KINDS = [name for name in IN_TABLES if name not in CHECKS]
_LARGEST_SIZE = 1 + ROUNDING_PER_SHARE
_TEXT_FIELDS = (
    "item_id",
    "kind",
    "topic",
    "text",
    "rationale",
    "difficulty",
    "provenance",
    "persona",
    "wave",
)


def write_dataset(items: Iterable[DatasetItem], path: Path) -> None:
    with staged_file(path) as staged, staged.open("wb") as file:
        for item in items:
            line = to_json(_record(item))
            if b"NaN" in line or b"Infinity" in line:
                from_json(line, allow_inf_nan=False)  # As a number, either would not be JSON.
            file.write(line + b"\n")


def format_version(details: Mapping[str, str], ground_truth: str) -> int:
    """Return the lowest version of the format that holds an item."""
    return WITH_DECLARED_SCALE if declarations(details) else FORMAT_VERSIONS[ground_truth]


def _record(item: DatasetItem) -> dict[str, Any]:
    record = {"format_version": format_version(item.details, item.ground_truth)} | vars(item)
    for name in ("modelled", "waves", "wave"):
        if not record[name]:
            del record[name]
    if item.ground_truth == MEASURED:
        del record["ground_truth"]
    return record


def read_items_table(path: Path, *, with_checks: bool = False) -> list[DatasetItem]:
    """Read a table of items, by default without its checks.

    Attention and consistency items test respondents, and are no part of the benchmark.
    """
    rows = read_items(path)
    if all(row.kind in CHECKS for row in rows):
        raise InputError(f"{path.name} holds only checks; add the value or knowledge items.")
    return [DatasetItem.from_row(row) for row in rows if with_checks or row.kind not in CHECKS]


@without_cycle_collection()
def read_dataset(path: Path, *, with_checks: bool = False) -> list[DatasetItem]:
    """Read a `.jsonl` dataset, or an items table, whose items have no shares."""
    if path.suffix.lower() != ".jsonl":
        return read_items_table(path, with_checks=with_checks)
    return list(stream_dataset(path))


def stream_dataset(path: Path) -> Iterator[DatasetItem]:
    """Yield the items of a `.jsonl` dataset one by one, for a reader that keeps only part."""
    seen: set[str] = set()
    with path.open("rb", buffering=2**20) as file:
        lines = steps(chain.from_iterable(map(_lines_in, file)), "line")
        for number, line in enumerate(lines, start=1):
            if not line.strip():
                continue
            try:
                item = _parse(line)
                if item.item_id in seen:
                    raise ValueError(f"the item {quoted(item.item_id)} appears twice")
            except ValueError as error:
                raise InputError(f"{path.name}, line {number}: {error}.") from None
            seen.add(item.item_id)
            yield item
    if not seen:
        raise InputError(f"{path.name} holds no items.")


def _lines_in(line: bytes) -> list[bytes]:
    """Split at any carriage return, with which alone some programs end a line."""
    return line.splitlines() if b"\r" in line else [line]


def _parse(line: bytes) -> DatasetItem:
    try:
        record = from_json(line.removeprefix(codecs.BOM_UTF8))
    except ValueError:
        record = None
    _require(isinstance(record, dict), "this is not a JSON object")
    for name in ("format_version", "item_id", "text", "options"):
        _require(record.get(name) is not None, f"'{name}' is missing")
    _require(
        record["format_version"] in (*FORMAT_VERSIONS.values(), WITH_DECLARED_SCALE),
        f"the format version is {record['format_version']!r}, "
        f"and this civiq reads up to version {WITH_DECLARED_SCALE}",
    )
    values = {name: record[name] for name in _FIELDS if record.get(name) is not None}
    values.setdefault("kind", "knowledge" if "answer" in values else "value")
    values |= {name: tuple(value) for name, value in values.items() if isinstance(value, list)}
    if isinstance(details := values.get("details"), dict):
        # Parquet and Hugging Face fill every kind's details in, with nulls.
        values["details"] = {name: details[name] for name in DETAILS if details.get(name)}
    item = DatasetItem(**values)
    _check_wording(item)
    _check_estimates(item)
    _check_subgroups(item)
    _check_waves(item)
    _check_modelled(item)
    return item


def _check_wording(item: DatasetItem) -> None:
    for name in _TEXT_FIELDS:
        _require(isinstance(getattr(item, name), str), f"'{name}' must be text")
    _require(item.kind in _KINDS, f"'kind' must be one of {', '.join(_KINDS)}")
    kind = IN_TABLES[item.kind]
    _require(
        isinstance(item.details, dict) and all(isinstance(v, str) for v in item.details.values()),
        "'details' must be an object of texts",
    )
    _require(
        isinstance(item.options, tuple)
        and bool(item.options) == (kind.option_count != 0)
        and all(isinstance(option, str) for option in item.options),
        "'options' must be a list of texts",
    )
    _require(
        not (fault := kind.fault_of(Wording(item.text, item.options, details=item.details))),
        fault[:1].lower() + fault[1:-1],
    )
    _require(
        isinstance(item.translations, tuple)
        and all(
            isinstance(each, dict)
            and all(isinstance(each.get(name), str) for name in ("language", "text"))
            and isinstance(options := each.get("options"), list)
            and [type(option) for option in options] == [str] * len(item.options)
            for each in item.translations
        ),
        "each of 'translations' needs a language, a text and as many options as the item",
    )
    if kind.has_key or item.answer is not None:
        _require(
            type(item.answer) is int and 1 <= item.answer <= len(item.options),
            f"'answer' must be an option's number, from 1 to {len(item.options)}",
        )


def _check_estimates(item: DatasetItem) -> None:
    count = len(item.options)
    for name, values in (("shares", item.shares), ("se", item.se)):
        _require(
            values is None
            or (isinstance(values, tuple) and len(values) == count and all(map(_is_size, values))),
            f"'{name}' must be a list of {count} numbers, none of them negative",
        )
    if item.shares is not None:
        total = sum(item.shares)
        _require(
            abs(total - 1) <= ROUNDING_PER_SHARE * count, f"'shares' sum to {total:.4g}, not to 1"
        )
    _require(type(item.n) is int and item.n >= 0, "'n' must be a whole number")
    _require(item.effective_n is None or _is_size(item.effective_n), "'effective_n' is no number")
    _require(isinstance(item.simulated, bool), "'simulated' must be true or false")


def _check_subgroups(item: DatasetItem) -> None:
    _require(isinstance(item.subgroups, tuple), "'subgroups' must be a list")
    _require(
        _are_cells(item.subgroups, ("variable", "level"), ("n", "effective_n"), len(item.options)),
        "each of 'subgroups' needs variable, level, n, effective_n and shares that sum to 1",
    )


def _check_waves(item: DatasetItem) -> None:
    _require(isinstance(item.waves, tuple), "'waves' must be a list")
    _require(
        _are_cells(item.waves, ("wave",), ("order", "n", "effective_n"), len(item.options)),
        "each of 'waves' needs wave, order, n, effective_n and shares that sum to 1",
    )


def _check_modelled(item: DatasetItem) -> None:
    _require(
        item.ground_truth in (MEASURED, MODELLED),
        f"'ground_truth' must be {MEASURED} or {MODELLED}",
    )
    _require(isinstance(item.modelled, tuple), "'modelled' must be a list")
    _require(
        _are_cells(item.modelled, ("variable", "level"), (), len(item.options), ("low", "high")),
        "each of 'modelled' needs variable, level, low, high and shares that sum to 1",
    )
    for name in ("subgroups", "modelled"):
        errors = [e for cell in getattr(item, name) if (e := cell.get("shared_error")) is not None]
        _require(_are_sizes(errors), f"a 'shared_error' of '{name}' is no number")


def _are_cells(
    cells: tuple[Any, ...],
    texts: Sequence[str],
    sizes: Sequence[str],
    count: int,
    bounds: Sequence[str] = (),
) -> bool:
    """Check an item's cells together, in built-ins, since a dataset may have half a million.

    `texts` and `sizes` name what each must hold beside `count` shares, and `bounds` any more lists
    of that length.
    """
    if not cells:
        return True

    def under(*names: str) -> list[Any]:
        return [cell[name] for name in names for cell in cells]

    try:
        labels, numbers, lists = under(*texts), under(*sizes), under("shares", *bounds)
    except (KeyError, TypeError):
        return False
    if not (
        set(map(type, labels)) == {str}
        and _are_sizes(numbers, most=sys.float_info.max)
        and set(map(type, lists)) == {list}
        and set(map(len, lists)) == {count}
        and _are_sizes(
            list(chain.from_iterable(lists)),
            most=_LARGEST_SIZE if bounds else 1 + ROUNDING_PER_SHARE * count,
        )
    ):
        return False
    totals = list(map(sum, lists[: len(cells)]))
    return max(max(totals) - 1, 1 - min(totals)) <= ROUNDING_PER_SHARE * count


def _are_sizes(values: list[Any], most: float = _LARGEST_SIZE) -> bool:
    """Tell whether all are numbers from 0 to `most`. A NaN spoils the sum."""
    return not values or (
        set(map(type, values)) <= {int, float}
        and 0 <= min(values) <= max(values) <= most
        and not math.isnan(sum(values, 0.0))
    )


def _is_size(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < math.inf


def _require(holds: bool, problem: str) -> None:
    if not holds:
        raise ValueError(problem)


def heading(text: str, details: Mapping[str, str]) -> str:
    """Return an item's wording, which for a story's question also says what was asked of it."""
    if not (story := details.get("story")):
        return text
    character = details.get("character")
    return f"{story}, {f'the view of {character}' if character else 'implied or not'}: {text}"
