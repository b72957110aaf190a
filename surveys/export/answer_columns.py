"""Read all of a study's stored answers as columns, with no Python object for any one of them.

The database joins a column's cells into one text for each range of keys, and Arrow splits it. That
takes half the time of fetching rows. It also keeps each read short, and SQLite cannot empty its log
of new answers past a read that is under way.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from django.db import connection

from items.models import Revision
from studies.keys import KEY_BITS
from studies.models import Study
from surveys import sql
from surveys.models import Block
from tabular.cells import TEXT
from tabular.steps import steps

BLOCKS_AT_ONCE = 5_000
# Going through a whole table is about this many times quicker, for each row, than by an index.
SCAN_GAIN = 5

_OF_BLOCKS = {
    "id": pa.int64(),
    "respondent_id": pa.int64(),
    "wave_id": pa.int64(),
    "number": pa.int32(),
    "seconds": pa.float32(),
    "weight": pa.float64(),
}
_OF_ANSWERS = {
    "block_id": pa.int64(),
    "position": pa.int16(),
    "revision_id": pa.int64(),
    "status": TEXT,
    "value": TEXT,
    "order": TEXT,
    "milliseconds": pa.float32(),
}
_ON_REQUEST = {
    "part": pa.int8(),
    "comprehension": TEXT,
    "language": TEXT,
    "asks_comprehension": pa.bool_(),
}
# No cell has a line break, since JSON escapes them. Both functions would leave a null out.
_JOINED = {"sqlite": "group_concat({}, '\n')", "postgresql": "string_agg(CAST({} AS TEXT), '\n')"}
_FOR_NULL = {"value": "", "seconds": "nan", "milliseconds": "nan"}
_IN_RANGE = "id BETWEEN %s AND %s"
_BY_INDEX = "respondent_id IN (SELECT id FROM surveys_respondent WHERE {} AND study_id = {:d})"


def answers_of(study: Study, *more: str) -> pd.DataFrame:
    """Return a row for each question that is not pending, by respondent's key, block and position.

    `respondent`, `revision` and `wave` are categories of keys. `status`, and `value` and `order` as
    JSON, are categories of text, blank for none. `block` is a number, and comes with its `seconds`
    and `weight`. `more` names any of `part`, `comprehension`, `asks_comprehension` and
    `language`.

    People go on answering meanwhile. A block that is handed out after this began is left out.
    """
    waves = list(study.waves.values_list("pk", flat=True))
    count = Block.objects.filter(wave__in=waves).count()
    is_scanned = count * SCAN_GAIN > Block.objects.count()
    where = _IN_RANGE if is_scanned else _BY_INDEX.format(_IN_RANGE, study.pk)
    ranges = count // BLOCKS_AT_ONCE + 1
    blocks = pa.concat_tables(_read("surveys_block", _OF_BLOCKS, where, ranges)).to_pandas()
    blocks = blocks[blocks["wave_id"].isin(waves)]
    blocks["respondent"] = blocks["respondent_id"].astype("category")
    blocks = blocks.take(_in_order(blocks["respondent"].cat.codes, blocks["number"]))

    types, keys = _OF_ANSWERS | {name: _ON_REQUEST[name] for name in more}, pd.Index(blocks["id"])
    parts = []
    for part in _read("surveys_answer", types, f"{where} AND status <> 'pending'", ranges):
        block = keys.get_indexer(part["block_id"].to_numpy()).astype(np.int32)
        part = part.set_column(0, "block_id", [block])
        part = part.set_column(2, "revision", part["revision_id"].dictionary_encode())
        parts.append(part if (block >= 0).all() else part.filter(block >= 0))
    answers = pa.concat_tables(parts).to_pandas()
    del parts
    answers = answers.take(_in_order(answers["block_id"], answers["position"]))
    answers = answers.reset_index(drop=True)
    block = answers.pop("block_id").to_numpy()
    of_blocks = {
        "respondent": blocks["respondent"],
        "wave": blocks["wave_id"].astype("category"),
        "block": blocks["number"],
        "seconds": blocks["seconds"],
        "weight": blocks["weight"],
    }
    return answers.assign(**{name: cells.array.take(block) for name, cells in of_blocks.items()})


def of_wordings(study: Study, answers: pd.DataFrame, field: str) -> pd.Series:
    """Return a field of each answer's revision, such as `item__kind`."""
    rows = Revision.objects.filter(item__study=study).values_list("pk", field)
    return looked_up(answers["revision"], dict(rows))


def looked_up(keys: pd.Series, values: Mapping[Any, Any] | pd.Series) -> pd.Series:
    """Return `keys.map(values)` as categories, without making a value for each row."""
    codes, distinct = pd.factorize(keys.cat.categories.map(values))
    cells = pd.Categorical.from_codes(codes, distinct).take(keys.cat.codes.to_numpy())
    return pd.Series(cells, keys.index)


def _in_order(first: pd.Series, second: pd.Series) -> np.ndarray:
    return (first.to_numpy(np.int64) << 32 | second.to_numpy()).argsort()


def _read(
    table: str, types: Mapping[str, pa.DataType], where: str, ranges: int
) -> Iterator[pa.Table]:
    """Yield a table's rows, one range of keys at a time.

    Keys are random, so equal ranges of them hold about as many rows.
    """
    columns = ", ".join(_JOINED[connection.vendor].format(_cell(name)) for name in types)
    for number in steps(range(ranges), "part"):
        low, high = (2**KEY_BITS * each // ranges for each in (number, number + 1))
        ((count, *texts),) = sql.rows(
            f"SELECT COUNT(*), {columns} FROM {table} WHERE {where}", low, high - 1
        )
        pairs = zip(types.items(), texts, strict=True)
        yield pa.table({name: _split(text, count, kind) for (name, kind), text in pairs})


def _cell(name: str) -> str:
    if name in _FOR_NULL:
        return f"COALESCE(CAST({name} AS TEXT), '{_FOR_NULL[name]}')"
    return f'"{name}"'


def _split(text: str | None, count: int, kind: pa.DataType) -> pa.Array:
    cells = pc.split_pattern(pa.array([text or ""] if count else [], TEXT), "\n").flatten()
    return cells.dictionary_encode() if kind == TEXT else cells.cast(kind)
