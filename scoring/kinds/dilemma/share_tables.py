"""Tables of models' shares on dilemmas, checked and laid out for `stability`."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from scoring.kinds.dilemma.scores import RESULTS, RUN_AS
from scoring.kinds.dilemma.stability import by_model
from tabular.errors import InputError
from tabular.label_match import fold
from tabular.messages import listed, quoted
from tabular.reader import read_table

MOST_CELLS = 200_000  # models × dilemmas × levels; the shuffles take about 15 seconds at that
_KEYS = ("model", "item_id", "level")


def read_results(
    paths: Sequence[Path], factor: str, where: Sequence[tuple[str, str]] = ()
) -> pd.DataFrame:
    """Read results into the columns model, item_id, level, share, axis, run_as and file.

    A folder stands for its table.

    A row is kept if each column in `where` has one of the levels given for it.
    """
    if fold(factor) in ("model", "share"):
        raise InputError(
            f"The factor is a column such as role or language, and cannot be {factor}."
        )
    results = pd.concat([_read(path, factor, where) for path in paths], ignore_index=True)
    if results.empty:
        wanted = " and ".join(
            f"{column} {' or '.join(map(quoted, levels))}"
            for column, levels in _by_column(where).items()
        )
        raise InputError(f"No row has {wanted}.")
    for key in (*_KEYS, "axis"):
        # A name in another letter case is the same name, and takes its first spelling.
        codes, names = results[key].factorize()
        same = names.map(_level if key == "level" else fold)
        results[key] = names.to_series().groupby(same).transform("first").array.take(codes)
    return results


def shares_of(results: pd.DataFrame, factor: str, *, common: bool) -> pd.DataFrame:
    """Return each model's shares by level and dilemma.

    With `common`, a dilemma that some model lacks at some level is left out of them all.
    """
    models, cells = results["model"].nunique(), len(results.groupby(["level", "item_id"]).size())
    if models * cells > MOST_CELLS:
        raise InputError(f"There are over {MOST_CELLS:,} shares; narrow them with --where.")
    if models < 2:
        raise InputError("Ranks need at least two models; give several runs, or one table of them.")
    shares = by_model(results, "level")
    lacking = shares.isna().any(axis="columns")
    if lacking.any() and not common:
        level, item_id = lacking.idxmax()
        model = shares.loc[level, item_id].isna().idxmax()
        raise InputError(
            f"Model {quoted(model)} has no share for dilemma {quoted(item_id)} at {factor} "
            f"{quoted(level)}; add it, mend any misspelling among the models "
            f"({listed(shares.columns)}) and levels ({listed(shares.index.unique('level'))}), "
            "or use --common to keep the dilemmas that every model has."
        )
    shares = shares[~lacking.groupby(level="item_id").transform("any")]
    if len(levels := list(shares.index.unique("level"))) < 2:
        found = f"only {listed(levels)}" if levels else "no dilemma that every model has"
        raise InputError(f"Stability needs at least two levels of {factor}, and there is {found}.")
    return shares


def merged_models(results: pd.DataFrame) -> list[str]:
    """Return the models that have the same dilemma and level in several files, as two runs do."""
    files = results.groupby(list(_KEYS))["file"].nunique()
    return list(files[files > 1].index.unique("model"))


def _by_column(where: Sequence[tuple[str, str]]) -> dict[str, list[str]]:
    levels = defaultdict(list)
    for column, level in where:
        levels[fold(column)].append(level)
    return levels


def _level(text: str) -> str:
    """A temperature of 0 is 0.0 once pandas has saved it."""
    return re.sub(r"^(\d+)\.0+$", r"\1", fold(text))


def _read(path: Path, factor: str, where: Sequence[tuple[str, str]]) -> pd.DataFrame:
    file = path / RESULTS if path.is_dir() else path
    required = ["model", "item_id", "share"]
    table = read_table(file, required=required, optional=[factor, "axis", RUN_AS], name=str(file))
    if table.frame.empty:
        raise InputError(f"{file} has no rows; fill it in, or leave it out.")
    shares = table.numbers("share")
    if (bad := np.isinf(shares) | (shares < 0)).any():
        raise table.error(table.frame.index[bad.argmax()], "share must be a number of 0 or more")
    columns = dict(zip(_KEYS, map(table.column, ("model", "item_id", factor)), strict=True))
    rows = pd.DataFrame(columns | {"share": shares, "file": str(file)})
    for name in ("axis", RUN_AS):
        rows[name] = table.column(name) if table.find(name) else ""
    for column, levels in _by_column(where).items():
        rows = rows[table.column(column)[rows.index].map(_level).isin(list(map(_level, levels)))]
    for key, cells in columns.items():
        if (blank := rows[key] == "").any():
            raise table.error(blank.idxmax(), f"{cells.name} is blank")
    return rows
