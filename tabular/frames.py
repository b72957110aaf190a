"""Turn a caller's data frame into a `Table`, so that it meets the same checks as a file."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tabular.cells import TEXT, cell_text, column_text
from tabular.errors import InputError
from tabular.header import Wanted
from tabular.table import Table


def table_of(
    frame: pd.DataFrame,
    name: str,
    *,
    required: Sequence[str],
    optional: Sequence[str] = (),
    levels: Collection[str] = (),
) -> Table:
    """Return a data frame as a table of text.

    Rows are numbered from 0, as `iloc` has them. A missing value is a blank.

    The columns in `levels` hold few distinct values, and become categories, which is quicker.
    """
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"{name} must be a pandas data frame, not {type(frame).__name__}.")
    names = Wanted(name, required, optional).column_names(list(map(str, frame.columns)))
    strings = pd.StringDtype("pyarrow", na_value=np.nan)
    columns = {
        column: _categories(cells) if column in levels else pd.array(_text(cells), dtype=strings)
        for column, (_, cells) in zip(names, frame.items(), strict=True)
    }
    return Table(name, pd.DataFrame(columns, copy=False))


def _categories(cells: pd.Series) -> pd.Categorical:
    if cells.dtype == object:  # As objects, True and 1 would be one value, and a list none.
        cells = _text(cells).to_pandas()
    codes, values = pd.factorize(cells)
    # The code of a missing value is −1, which picks the blank at the end.
    same, texts = pd.factorize(np.array([*_text(pd.Series(values)).to_pylist(), ""], dtype=object))
    own = same.astype(np.min_scalar_type(-len(same))).take(codes)
    return pd.Categorical.from_codes(own, texts, validate=False)


def _text(cells: pd.Series) -> pa.ChunkedArray:
    try:
        column = pa.table({"_": pa.array(cells, from_pandas=True)})["_"]
    except (pa.ArrowInvalid, pa.ArrowTypeError, OverflowError):
        column = pa.chunked_array([map(cell_text, cells.where(cells.notna(), None))], TEXT)
    if pa.types.is_float64(column.type):
        # pandas turns whole numbers into floats as soon as one is missing.
        whole = pc.and_(pc.equal(column, pc.floor(column)), pc.less(pc.abs(column), 2.0**53))
        digits = pc.if_else(whole, column, 0).cast(pa.int64()).cast(TEXT)
        return pc.if_else(whole, digits, column.cast(TEXT)).fill_null("")
    text = column_text(column)
    return text if pa.types.is_integer(column.type) else pc.utf8_trim_whitespace(text)
