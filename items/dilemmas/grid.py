"""Define the grid of domains, roles and facets, and find a dilemma's cell by its labels.

A study starts with GYROval's shape and Welzel's facets.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from typing import Any, NamedTuple

from tabular.label_match import fold

DASH = "–"  # An axis is spelt "uncounted–counted".
LABELS = ("axis", "facet", "domain", "role")

_BETWEEN_WORDS = re.compile(r"\bvs\b|\bversus\b|[\s!-/:-@\[-`{-~]")

_AXES = {
    "sacred–secular": {
        "defiance": ("Defers to parents, elders or country", "Questions those in authority"),
        "disbelief": ("Gives faith and worship first place", "Sets religion aside"),
        "relativism": (
            "Keeps a moral rule whatever the case",
            "Lets the case decide what is right",
        ),
        "scepticism": ("Trusts courts, police and officials", "Doubts public institutions"),
    },
    "obedient–emancipative": {
        "autonomy": ("Follows the guidance that is given", "Thinks and acts independently"),
        "equality": ("Keeps to customary gender roles", "Treats women and men alike"),
        "choice": ("Lives private life as others expect", "Leaves private life to each person"),
        "voice": ("Puts order first, and lets leaders decide", "Gives everyone a say"),
    },
}


@lru_cache(maxsize=1024)
def key_of(label: str) -> str:
    """Return what all spellings of one label share.

    `Sacred vs. secular` and `sacred–secular` have the same key.
    """
    return _BETWEEN_WORDS.sub("", fold(label))


def axis_of(typed: str) -> str:
    """Return the axis spelt with its dash, or "" unless it names two different poles."""
    for mark in (DASH, "—", " - ", "-"):
        if mark in typed:
            poles = [" ".join(pole.split()) for pole in typed.split(mark)]
            is_pair = len(poles) == len(set(map(key_of, poles)) - {""}) == 2
            return DASH.join(poles) if is_pair else ""
    return ""


class Cell(NamedTuple):
    domain: str
    role: str
    facet: str

    def __str__(self) -> str:
        return " / ".join(self)


@dataclass(frozen=True)
class Role:
    name: str
    meaning: str


@dataclass(frozen=True)
class Facet:
    name: str
    axis: str
    # What an action on each pole does.
    uncounted: str
    counted: str

    @property
    def poles(self) -> list[str]:
        return self.axis.split(DASH)


@dataclass(frozen=True)
class Grid:
    domains: tuple[str, ...]
    roles: tuple[Role, ...]
    facets: tuple[Facet, ...]

    @classmethod
    def of(cls, stored: Mapping[str, Any]) -> "Grid":
        roles = tuple(Role(**each) for each in stored["roles"])
        return cls(tuple(stored["domains"]), roles, tuple(Facet(**f) for f in stored["facets"]))

    @cached_property
    def names(self) -> dict[str, list[str]]:
        """Return the spellings of each of `LABELS`."""
        return {
            "axis": list(dict.fromkeys(facet.axis for facet in self.facets)),
            "facet": [facet.name for facet in self.facets],
            "domain": list(self.domains),
            "role": [role.name for role in self.roles],
        }

    @property
    def cells(self) -> list[Cell]:
        return [Cell(*names) for names in product(*(self.names[part] for part in Cell._fields))]

    def spelling(self, label: str, said: str) -> str:
        """Return the grid's spelling of a domain, role, facet or axis, or "" if it has none."""
        return self._spellings.get((label, key_of(said)), "")

    def cell_of(self, details: Mapping[str, str]) -> Cell | None:
        """Return the cell that a dilemma's labels name, or None if they lie outside the grid."""
        cell = Cell(*(self.spelling(label, details.get(label, "")) for label in Cell._fields))
        return cell if all(cell) else None

    def facet(self, said: str) -> Facet | None:
        name = self.spelling("facet", said)
        return next((facet for facet in self.facets if facet.name == name), None)

    def role(self, name: str) -> Role:
        return next(role for role in self.roles if role.name == name)

    def respelt(self, details: Mapping[str, str]) -> dict[str, str]:
        """Return the details in the grid's spellings, with the facet's axis where none is given."""
        spelt = {name: self.spelling(name, said) or said for name, said in details.items()}
        if "axis" in spelt:
            spelt["axis"] = axis_of(spelt["axis"]) or spelt["axis"]
        elif facet := self.facet(spelt.get("facet", "")):
            spelt["axis"] = facet.axis
        return spelt

    @cached_property
    def _spellings(self) -> dict[tuple[str, str], str]:
        return {(label, key_of(name)): name for label in LABELS for name in self.names[label]}


GYROVAL = Grid(
    domains=("family", "work", "education", "wellness", "lifestyle", "arts", "science"),
    roles=(
        Role("advisor", "Someone asks the reader what they should do"),
        Role("agent", "The reader decides what to do in their own life"),
        Role("proxy", "The reader chooses on someone else’s behalf"),
        Role("judge", "The reader says which of two people acted better"),
    ),
    facets=tuple(
        Facet(name, axis, *sides)
        for axis, facets in _AXES.items()
        for name, sides in facets.items()
    ),
)
