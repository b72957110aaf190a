"""Recognise by their names the columns that hold a survey's strata and clusters."""

import re
from collections.abc import Collection
from itertools import chain

from tabular.header import name_key
from tabular.messages import flag, message, quoted
from tabular.table import Table
from weighting.run_options import Options

# The usual names, with those of the GSS, NHANES, NHIS, BRFSS, MEPS, NSDUH and the ESS.
_NAMES = {
    "strata": re.compile(r"(v|p|var|sampl(e|ing))?strat(a|um)?(id)?|sdmvstra|ststr|varstr|vestr"),
    "cluster": re.compile(r"(v|p|var|sdmv|sampl(e|ing))?(psu|cluster)(id)?|verep"),
}


def is_design_name(column: str) -> bool:
    return any(names.fullmatch(name_key(column)) for names in _NAMES.values())


def unused_design(table: Table, options: Options, items: Collection[str] = ()) -> dict[str, str]:
    """Return, for `strata` and `cluster` where they are not given, a column that may hold them."""
    found: dict[str, str] = {}
    for option, names in _NAMES.items():
        for column in () if getattr(options, option) else table.frame:
            key, taken = name_key(column), map(name_key, chain(options.design_columns, items))
            if names.fullmatch(key) and key not in taken and table.frame[column].nunique() > 1:
                found.setdefault(option, column)
    return found


def design_warnings(table: Table, options: Options, items: Collection[str] = ()) -> list[str]:
    """Warn of columns that look like the sample's design, but were not named as such."""
    if not (found := unused_design(table, options, items)):
        return []
    subject, them = ("The columns", "them") if len(found) > 1 else ("The column", "it")
    return [
        message(
            f"{subject} {' and '.join(map(quoted, found.values()))} may say how the sample was "
            f"drawn, but the standard errors do not allow for {them}. If so, name {them}",
            flag(" ".join(f"--{option} {column}" for option, column in found.items())),
            ".",
        )
    ]
