"""Other names for an items table's columns: those that authors type, and MoralChoice's."""

from collections.abc import Iterable, Sequence

from items.kinds import dilemma
from tabular.header import Fit, Wanted, name_key

# Where a table has several of a column's aliases, the earliest here stands in.
ALIASES = {
    "item_id": ("scenario_id",),
    "text": ("context", "statement", "question", "wording"),
    "topic": ("generation_rule",),
}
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
    names = {}
    for own, aliases in ALIASES.items():
        found = [key for key in map(name_key, (own, *aliases)) if key in keys]
        if found and found[0] != name_key(own):
            names[found[0]] = own
    return [names.get(key, cell) for key, cell in zip(keys, header, strict=True)]
