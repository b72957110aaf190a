"""Define who is in a named group. Presets and `civiq weigh` use this, so it imports no Django."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from surveys.setup.stratum_names import RESERVED
from tabular.errors import InputError
from tabular.header import name_key
from tabular.messages import quoted

ANY, ALL = "any", "all"
YES, NO = "yes", "no"
# How a table writes what `Definition.includes` returns.
MEMBERSHIP = {True: YES, False: NO, None: ""}
LONGEST_NAME = 60
MOST_GROUPS = 30
# Results use these words for the whole population, and for columns of their own.
_FOR_EVERYONE = ("all", "everyone")
_COLUMNS = (*RESERVED, "weight", "item_id", "option")


@dataclass(frozen=True)
class Definition:
    """Hold a group's name and rule, and its share of the population if that is known.

    `levels` lists, for each stratum, the levels that count. With `match` as `ANY` a person needs
    one of them in at least one stratum, and with `ALL` in every stratum.
    """

    name: str
    levels: Mapping[str, Sequence[str]]
    match: str = ANY
    target: float | None = None

    def __post_init__(self) -> None:
        _check_name(self.name)
        name = quoted(self.name)
        if not self.levels or not all(self.levels.values()):
            raise InputError(f"The group {name} needs at least one level.")
        if self.match not in (ANY, ALL):
            raise InputError(f"The group {name} must match {ANY} or {ALL} of its strata.")
        if self.target is not None and not 0 < self.target < 1:
            raise InputError(f"The target of {name} must be a share above 0 and under 100%.")

    def as_json(self) -> dict[str, Any]:
        """Return the fields, from which `Definition(**fields)` makes it again."""
        return asdict(self) | {"levels": {name: list(own) for name, own in self.levels.items()}}

    @property
    def digest(self) -> str:
        """Return a checksum that covers the name, the rule and the target, in any order."""
        levels = sorted((name, sorted(own)) for name, own in self.levels.items())
        said = [self.name, levels, self.match if len(levels) > 1 else ANY, self.target]
        return hashlib.sha256(json.dumps(said).encode()).hexdigest()

    @property
    def in_words(self) -> str:
        """Say the rule, such as: People whose gender is “Female”, and whose age is “60+”."""
        clauses = (
            f"whose {name.replace('_', ' ')} is {_either([f'“{label}”' for label in own])}"
            for name, own in self.levels.items()
        )
        return f"People {(', and ' if self.match == ALL else ', or ').join(clauses)}."

    def includes(self, answers: Mapping[str, str]) -> bool | None:
        """Tell whether someone with these levels is in the group, or None if blanks leave it open.

        A stratum that is missing from `answers`, or empty there, is a blank.
        """
        found = {answers[n] in own if answers.get(n) else None for n, own in self.levels.items()}
        decisive = self.match == ANY
        if decisive in found:
            return decisive
        return None if None in found else not decisive


def require_free_name(name: str, taken: Iterable[str], what: str) -> None:
    """Refuse a name that a table would take for one of `taken`, each of which is `what`."""
    for other in taken:
        if name_key(other) == name_key(name):
            raise InputError(
                f"The group {quoted(name)} has the name of {what}, {quoted(other)}, so tables "
                "could not tell them apart. Choose another name."
            )


def _check_name(name: str) -> None:
    if not name[:1].isalnum() or len(name) > LONGEST_NAME or not name.isprintable():
        raise InputError(
            f"{quoted(name)} cannot name a group: start with a letter or a digit, and keep to "
            f"one line of {LONGEST_NAME} characters."
        )
    if ":" in name:
        raise InputError(
            f"{quoted(name)} cannot name a group, since a colon joins two variables. Leave it out."
        )
    require_free_name(name, _FOR_EVERYONE, "the whole population")
    require_free_name(name, _COLUMNS, "a column in exports")


def _either(texts: Sequence[str]) -> str:
    return f"{', '.join(texts[:-1])} or {texts[-1]}" if texts[1:] else texts[0]
