"""Define how any kind of drafting is planned, asked for and kept."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import QuerySet

from items.drafting import requests
from items.drafting.models import Run, Unit
from items.drafting.orders import Order
from items.drafting.usable_wordings import KnownTexts
from items.models import Item
from llms.client import Reply, Request
from studies.models import Study

_MOST_DOUBLINGS = 2


class Load(NamedTuple):
    """Says what a step and those that follow from it should take, if every reply is usable."""

    drafts: int
    calls: int
    sent: int
    back: int
    longest: int  # the most tokens that one reply may have
    source: int | None = None


@dataclass(frozen=True)
class Kept:
    """Says what came of one reply."""

    count: int = 0  # towards the step's share
    faults: Counter[str] = field(default_factory=Counter)
    drafts: list[Item] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)  # not to be written again
    next_steps: list["Step"] = field(default_factory=list)


def stretch(unit: Unit) -> int:
    """Return how many times the usual room a reply gets, after those that were cut short."""
    return 2 ** min(unit.cut_short, _MOST_DOUBLINGS)


@dataclass(frozen=True, kw_only=True)
class Step(ABC):
    """Stands for a unit with work left. It is finished once it has given `share` results."""

    share: int = 1

    @abstractmethod
    def key(self) -> dict[str, Any]:
        """Return the fields that tell its unit from all others of one model."""

    @abstractmethod
    def name(self, unit: Unit) -> str:
        """Return what staff are told that it is."""

    def asked(self, request: Request) -> int:
        """Return how many results one of its requests asks for."""
        return 1

    @abstractmethod
    def is_moot(self, unit: Unit) -> bool:
        """Return whether the need for it has gone since it was planned."""

    @abstractmethod
    def load(self, study: Study) -> Load: ...

    @abstractmethod
    def request(self, study: Study, unit: Unit) -> Request: ...

    @abstractmethod
    def keep(self, reply: Reply, unit: Unit, run: Run, known: KnownTexts) -> Kept:
        """Store what is usable. The study is locked, and the unit is saved in this transaction."""

    @abstractmethod
    def give_up(self, unit: Unit, run: Run) -> None:
        """Count on the run what the last try has left undone."""


@dataclass(frozen=True)
class Plan:
    steps: list[Step]
    notes: list[str] = field(default_factory=list)
    obstacle: str = ""  # why nothing new can be drafted, and what to do about it
    given_up: list[int] = field(default_factory=list)  # the units that only `afresh` takes up


@dataclass(frozen=True)
class Scope:
    """Says which study, order, model and prompt a plan is made for."""

    study: Study
    order: Order
    model: str
    prompt_version: str
    settled: int = 0  # the drafts that a run which goes on has stored or given up

    @property
    def count(self) -> int:
        return max(self.order.count - self.settled, 0)

    def leaves_out(self, unit: Unit) -> bool:
        """Return whether an unfinished unit stays given up."""
        return unit.is_spent(self.order.tries) and not self.order.afresh

    @property
    def units(self) -> QuerySet[Unit]:
        """The units of this kind, prompt and model, in any study."""
        return Unit.objects.filter(
            kind=self.order.kind, model=self.model, prompt_version=self.prompt_version
        )


@dataclass(frozen=True)
class Recipe:
    """Says how one kind of item is drafted."""

    kind: str
    plan: Callable[[Scope], Plan]
    describe: Callable[[Study, Order], str]
    settings: tuple[str, ...]  # the fields of an order that only some kinds read
    steps: str  # what its steps are called
    guide: str  # the template that explains it on the page
    # The prompt's version follows from these two.
    templates: tuple[str, ...]
    shape: tuple[Any, ...]
    quotes_bank: bool = False  # Its prompts hold approved items.

    @cached_property
    def version(self) -> str:
        """The version of its prompts, which is stored with each draft."""
        return requests.digest(self.kind, self.templates, self.shape)
