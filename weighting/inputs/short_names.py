"""Find the columns whose headers hold a wanted name and more.

KoboToolbox and ODK put a question's groups before its name, as in `views/Q1`. A header that is
repeated has its place after it, as in `Q1 (column 4)`.
"""

from collections import defaultdict
from collections.abc import Iterable

from tabular.errors import InputError
from tabular.header import as_headed, name_key
from tabular.messages import flag, listed, message, quoted
from tabular.table import Table


def by_short_name(table: Table, columns: Iterable[str], names: Iterable[str]) -> dict[str, str]:
    """Return, by column, which of `names` it holds. A name that the table has is passed over."""
    present = set(map(name_key, table.frame))
    holders = defaultdict(list)
    for column in columns:
        holders[name_key(_short_name(column, present))].append(column)
    found: dict[str, str] = {}
    for name in names:
        own = [] if name_key(name) in present else holders[name_key(name)]
        if len(own) > 1:
            raise several_columns(table, name, own)
        found |= dict.fromkeys(own, name)
    return found


def several_columns(table: Table, name: str, columns: Iterable[str]) -> InputError:
    return InputError(
        message(
            f"{table.name} has several columns for {quoted(name)}: {listed(columns)}; "
            "say which to read",
            flag("--column"),
            ".",
        )
    )


def _short_name(column: str, present: set[str]) -> str:
    header = as_headed(column)
    group, _, name = header.rpartition("/")
    # Where several answers are allowed, each choice has a column such as `barriers/age`.
    is_choice = name_key(group) in present or name[:1].isdigit()
    return header if is_choice else name
