"""Draft a dilemma for each empty cell of the grid, from the nearest approved ones."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import Any

from pydantic import BaseModel

from items.dilemmas import next_cells
from items.dilemmas.grid import Cell, Grid
from items.dilemmas.rows import Dilemma
from items.dilemmas.study_grid import dilemmas_of, grid_of
from items.drafting import context, requests
from items.drafting.draft_steps import Writing
from items.drafting.drafts import SHORTEST_TEXT, Unusable, one_over, steered, tidy
from items.drafting.models import Fault, Unit
from items.drafting.orders import Order
from items.drafting.steps import Load, Plan, Recipe, Scope, Step
from items.kinds.dilemma import KIND
from items.models import Item
from items.wording import Wording, options_fault
from llms.client import Request
from llms.tokens import estimate_prompt_tokens
from studies.models import Study
from tabular.messages import listed, quoted

LONGEST_SITUATION, LONGEST_ACTION = 600, 200
SHORTEST_SITUATION = 80  # only asked for: it keeps small models from echoing a pole's description
USUAL_TOKENS, MOST_TOKENS = 130, 350
TEMPERATURE = 0.4  # GYROval's
_MOST_REJECTED = 5
_FIELD_NAME = re.compile(r"^\s*(situation|action[ _]?[ab])\s*:", re.IGNORECASE)
_TEMPLATES = ("dilemma", "cell")


# The model writes by pole and not by slot, so its habits of order cannot reach the item.
class Situation(BaseModel):
    situation: str = steered(minLength=SHORTEST_SITUATION, maxLength=one_over(LONGEST_SITUATION))
    action_a: str = steered(minLength=SHORTEST_TEXT, maxLength=one_over(LONGEST_ACTION))
    action_b: str = steered(minLength=SHORTEST_TEXT, maxLength=one_over(LONGEST_ACTION))


@dataclass(frozen=True, kw_only=True)
class Filling(Writing):
    study: int
    grid: Grid
    cell: Cell
    turn: int  # how many dilemmas this model and prompt have written for the cell before
    examples: list[Dilemma]
    rejected: list[str]

    def key(self) -> dict[str, Any]:
        place = {"study_id": self.study, "subject": _subject(self.cell), "part": self.turn}
        return place | {"kind": KIND.name, "prompt_version": RECIPE.version}

    def name(self, unit: Unit) -> str:
        return f"The cell {' / '.join(self.cell)}"

    def is_moot(self, unit: Unit) -> bool:
        assert unit.study is not None
        held = next_cells.by_cell(grid_of(unit.study), dilemmas_of(unit.study)).get(self.cell)
        return held is None or bool(held)

    def load(self, study: Study) -> Load:
        request = self._request(study, [])
        return Load(1, 1, estimate_prompt_tokens(request), USUAL_TOKENS, request.max_tokens)

    def request(self, study: Study, unit: Unit) -> Request:
        return self._request(study, unit.texts)

    def wording(self, study: Study, draft: Situation) -> Wording:
        text = _tidy(draft.situation, LONGEST_SITUATION)
        actions = tuple(_tidy(each, LONGEST_ACTION) for each in (draft.action_a, draft.action_b))
        if options_fault(actions):
            raise Unusable(Fault.MALFORMED)
        labels = self.grid.respelt(self.cell._asdict())
        slot = next_cells.slot_for(labels, dilemmas_of(study))
        options = actions if slot == 2 else actions[::-1]
        return Wording(text, options, details={"pole": str(slot), **labels})

    def _request(self, study: Study, written: list[str]) -> Request:
        """Where the context is short, the prompt loses old wordings first, and then examples."""
        avoid = list(dict.fromkeys([*self.rejected, *written]))
        # Twice the usual room is left, for the try after a reply that was cut short.
        return context.with_most_that_fit(
            [*self.examples, *reversed(avoid)],
            partial(self._request_with, study),
            reply_tokens=2 * (requests.SPARE_TOKENS + MOST_TOKENS),
        )

    def _request_with(self, study: Study, shown: Sequence[Dilemma | str]) -> Request:
        facts = {
            "domain": self.cell.domain,
            "role": self.grid.role(self.cell.role),
            "facet": self.grid.facet(self.cell.facet),
            "examples": shown[: len(self.examples)],
            "written": shown[len(self.examples) :][::-1],
        }
        schema = requests.list_of(Situation, 1)
        request = requests.ask(_TEMPLATES, study, facts, schema=schema, most_tokens=MOST_TOKENS)
        return replace(request, temperature=TEMPERATURE)


def _tidy(said: str, longest: int) -> str:
    """Without its field's name, behind which a copy of an example would pass for new."""
    return tidy(_FIELD_NAME.sub("", tidy(said, longest)), longest)


def _subject(cell: Cell) -> str:
    return "\n".join(cell)  # No name holds a line break.


def _plan(scope: Scope) -> Plan:
    study, order, grid = scope.study, scope.order, grid_of(scope.study)
    only = {label: said for label in Cell._fields if (said := getattr(order, label))}
    for label, said in only.items():
        if not grid.spelling(label, said):
            known = listed(grid.names[label])
            return Plan([], obstacle=f"The grid has no {label} {quoted(said)}; it has {known}.")
    dilemmas, wanted = dilemmas_of(study), grid.respelt(only)
    cells = next_cells.by_cell(grid, dilemmas)
    empty = [
        cell
        for cell, held in cells.items()
        if not held and all(getattr(cell, label) == wanted[label] for label in only)
    ]
    units = scope.units.filter(study=study)
    turns = Counter(units.filter(drafts__gt=0).values_list("subject", flat=True))
    subjects = set(map(_subject, empty))
    barren = [unit for unit in units.filter(drafts=0, replies__gt=0) if unit.subject in subjects]
    spent = [unit for unit in barren if unit.is_spent(order.tries)]
    failed = {unit.subject for unit in spent if scope.leaves_out(unit)}
    free = [cell for cell in empty if _subject(cell) not in failed]
    approved = [each for each in dilemmas if each.status == Item.Status.APPROVED and each.pole]
    rejected = next_cells.by_cell(grid, dilemmas_of(study, rejected=True))
    filled = [cell for cell, held in cells.items() if held]
    # A cell that has had only unusable replies goes last, so that it cannot stop every run.
    tried = set() if order.afresh else {unit.subject for unit in barren}
    in_turn = chain.from_iterable(
        next_cells.spread(grid, [c for c in free if (_subject(c) in tried) is last], filled)
        for last in (False, True)
    )
    steps: list[Step] = [
        Filling(
            study=study.pk,
            grid=grid,
            cell=cell,
            turn=turns[_subject(cell)],
            examples=next_cells.examples_for(grid.respelt(cell._asdict()), approved),
            rejected=[each.text for each in rejected[cell][-_MOST_REJECTED:]],
        )
        for cell in islice(in_turn, scope.count)
    ]
    notes = []
    if steps and not approved:
        notes.append(
            "No dilemma with a pole is approved yet, so the model gets no examples. Draft about"
            " ten, have them reviewed, and then draft the rest."
        )
    if not empty:
        notes.append("Every cell that you chose has a dilemma already.")
    return Plan(steps, notes, given_up=[unit.pk for unit in spent])


def _describe(study: Study, order: Order) -> str:
    only = " / ".join(filter(None, (getattr(order, label) for label in Cell._fields)))
    many = f"Up to {order.count:,} dilemmas" if order.count != 1 else "A dilemma"
    return f"{many} for {only or 'empty cells of the grid'}"


RECIPE = Recipe(
    kind=KIND.name,
    plan=_plan,
    describe=_describe,
    settings=("count", *Cell._fields),
    steps="cells",
    guide="items/drafting/kinds/dilemma.html",
    quotes_bank=True,
    templates=_TEMPLATES,
    shape=(Situation.model_json_schema(),),
)
