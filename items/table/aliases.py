"""The names that MoralChoice's tables of dilemmas have for the columns of an items table."""

from collections.abc import Iterable, Sequence

from items.kinds import dilemma
from tabular.header import Fit, Wanted, name_key

ALIASES = {"scenario_id": "item_id", "context": "text", "generation_rule": "topic"}
# These keep their names, since they also say that the rows are dilemmas.
ACTIONS = ("action1", "action2")
KIND_WITH_ACTIONS = dilemma.KIND.name


class Aliased(Wanted):
    """This finds a table's columns under their own names or their aliases.

    An alias stands in only where the table lacks the column itself.
    """

    def best_fit(self, rows: Iterable[Sequence[str]]) -> Fit | None:
        return super().best_fit(map(_renamed, rows))

    def column_names(self, header: Sequence[str]) -> list[str]:
        return super().column_names(_renamed(header))


def _renamed(header: Sequence[str]) -> list[str]:
    keys = list(map(name_key, header))
    names = {name_key(alias): own for alias, own in ALIASES.items() if name_key(own) not in keys}
    return [names.get(key, cell) for key, cell in zip(keys, header, strict=True)]
