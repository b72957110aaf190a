"""Personas that each stand for one group of the community, and those groups' own shares."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from scoring.kinds.registry import CHOICES, SUBGROUP_SCORE
from scoring.stats.breakdowns import LEAST_PUBLIC_ITEMS
from tabular.errors import InputError
from tabular.label_match import fold
from tabular.messages import quoted
from tabular.smallest_cell import SMALLEST_CELL
from weighting.dataset import ALL, MEASURED, MODELLED, DatasetItem
from weighting.model_verdicts import name_of

# Stands for the variable of a named group, such as group=Veterans.
NAMED = "group"
_WITH_GROUP = re.compile(r'(?:"([^"=]+=[^"]+)"|([^:=]+=[^:]+)):(.*)', re.DOTALL)


@dataclass(frozen=True)
class Group:
    """A group has `cells` by item id: modelled ones if it has any, as in the scores by group."""

    variable: str
    level: str
    is_modelled: bool
    cells: dict[str, Mapping[str, Any]]

    @property
    def key(self) -> str:
        """Return the name by which users choose it."""
        return f"{NAMED if self.variable == self.level else self.variable}={self.level}"

    @property
    def name(self) -> str:
        return name_of(self.variable, self.level)

    def own_items(self, items: Sequence[DatasetItem]) -> list[DatasetItem]:
        """Return the items on which it has shares, with those in place of everyone's."""
        truth = MODELLED if self.is_modelled else MEASURED
        return [
            replace(i, shares=tuple(cell["shares"]), subgroups=(), modelled=(), ground_truth=truth)
            for i in items
            if (cell := self.cells.get(i.item_id))
        ]


def groups_of(items: Sequence[DatasetItem]) -> dict[str, Group]:
    """Return, by key, each group that is large enough to be scored on some value item."""
    scorers = {kind for kind, scorer in CHOICES.items() if scorer.main_score == SUBGROUP_SCORE}
    valued = [item for item in items if item.shares and item.kind in scorers]
    cells = [(i, cell, True) for i in valued for cell in i.modelled if cell["variable"] != ALL]
    found: dict[tuple[str, str], Group] = {}
    for item, cell, is_modelled in [
        *cells,
        *((i, cell, False) for i in valued for cell in i.subgroups if cell["n"] >= SMALLEST_CELL),
    ]:
        if (name := (cell["variable"], cell["level"])) not in found:
            found[name] = Group(*name, is_modelled, {})
        if found[name].is_modelled == is_modelled:
            found[name].cells[item.item_id] = cell
    return {group.key: group for group in found.values()}


def personas_for(
    items: Sequence[DatasetItem], personas: Mapping[str, str]
) -> list[tuple[Group, str]]:
    """Return each persona after its group, or refuse a group that the dataset cannot score."""
    if not personas:
        return []
    groups = {key: g for key, g in groups_of(items).items() if len(g.cells) >= LEAST_PUBLIC_ITEMS}
    folded = {_folded(key): group for key, group in groups.items()}
    found = []
    for key, persona in personas.items():
        if not (group := groups.get(key) or folded.get(_folded(key))):
            raise InputError(f"No persona can be scored against {quoted(key)}: {_choices(groups)}")
        found.append((group, persona))
    require_one_each([group.key for group, _ in found])
    return found


def require_no_group(items: Sequence[DatasetItem], persona: str) -> None:
    """Refuse a persona for everyone that opens with `VARIABLE=`, since it was meant for a group."""
    opening, equals, _ = persona.strip().lstrip("\"'“‘").partition("=")
    if not equals:
        return
    variables = {
        NAMED if cell["variable"] == cell["level"] else cell["variable"]
        for item in items
        for cell in (*item.subgroups, *item.modelled)
        if cell["variable"] != ALL
    }
    if fold(opening) in map(fold, variables):
        raise InputError(
            f"The persona {quoted(persona)} names a group, but would be scored against everyone. "
            "Put a colon after the group, as in --persona 'age=18-29:a young adult'. In Python, "
            'give personas={"age=18-29": "a young adult"}.'
        )


def require_one_each(keys: Sequence[str]) -> None:
    if twice := [key for key, count in Counter(keys).items() if count > 1]:
        raise InputError(f"{quoted(twice[0])} has two personas. Give a group one in each run.")


def split_persona(typed: str) -> tuple[str, str]:
    """Split `age=18-29:a young adult` into its group and its persona. Other text has no group.

    A group whose name holds a colon goes in double quotes.
    """
    if found := _WITH_GROUP.fullmatch(typed.strip()):
        return (found[1] or found[2]).strip(), found[3].strip()
    return "", typed.strip()


def _folded(key: str) -> tuple[str, ...]:
    return tuple(map(fold, key.split("=", 1)))


def _choices(groups: Mapping[str, Group]) -> str:
    need = (
        f"modelled shares, or {SMALLEST_CELL} answers, on each of {LEAST_PUBLIC_ITEMS} value items"
    )
    if not groups:
        return f"the dataset has no group with {need}."
    keys = "; ".join(filter(str.isprintable, groups))
    return f"it is unknown, or too small. A group needs {need}. The groups are: {keys}."
