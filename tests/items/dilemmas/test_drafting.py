"""Dilemmas are drafted into empty cells by the one pipeline."""

from collections import Counter
from dataclasses import replace
from itertools import islice
from uuid import uuid4

import pytest

from items.dilemmas import next_cells
from items.dilemmas.grid import GYROVAL, LABELS, Cell
from items.dilemmas.study_grid import dilemmas_of, set_grid
from items.drafting import plan as drafting_plan
from items.drafting.context import room_for_reply
from items.drafting.models import Unit
from items.drafting.orders import Order
from items.review import decisions
from tests.items.dilemmas.conftest import CELL, dilemma, row
from tests.items.drafting.servers import reply


def situation(**changes):
    actions = {"action_a": "Keep the custom.", "action_b": "Change it."}
    return {"situation": f"You must settle matter {uuid4().hex}.", **actions} | changes


@pytest.fixture
def writer(server):
    server.respond = lambda body: reply([situation()])
    return server


def test_a_short_run_is_spread_and_a_whole_one_is_balanced():
    cells = list(next_cells.spread(GYROVAL, GYROVAL.cells, []))
    assert sorted(cells) == sorted(GYROVAL.cells)
    assert [len(set(labels)) for labels in zip(*islice(cells, 8), strict=True)] == [7, 4, 8]
    placed, leans = [], Counter()
    for cell in cells:
        labels = GYROVAL.respelt(cell._asdict())
        placed.append(dilemma("D", cell, next_cells.slot_for(labels, placed)))
        leans.update({labels[label]: 3 - 2 * placed[-1].pole for label in LABELS})
        assert abs(leans[labels["axis"]]) <= 1
    assert max(map(abs, leans.values())) <= 4


def test_drafts_fill_empty_cells_and_even_out_the_slots(study, add_items, endpoint, writer, draft):
    add_items(*(row(dilemma(f"D{n}", CELL._replace(domain="Family"), pole=2)) for n in range(2)))
    order = Order("dilemma", count=4, facet="Defiance")
    plan = drafting_plan.plan(study, order, "m")
    assert "no examples" in plan.notes[0]
    run = draft(**vars(order))
    assert (
        run.drafts,
        run.calls,
        drafting_plan.estimate(study, order, plan.steps, endpoint).calls,
    ) == (
        4,
        4,
        4,
    )
    new = dilemmas_of(study)[2:]
    assert len({GYROVAL.cell_of(each.details) for each in new} - {CELL, None}) == 4
    assert [each.pole for each in new[:2]] == [1, 1]
    assert sorted(each.pole for each in new[2:]) == [1, 2]
    assert {(each.by_pole, each.details["axis"]) for each in new} == {
        (("Keep the custom.", "Change it."), "sacred–secular")
    }


def test_the_examples_are_the_nearest_approved_ones_by_pole(add_items, writer, draft):
    facets = ["voice", "choice", "relativism", "defiance"]
    known = [dilemma(name, Cell("work", "judge", name)) for name in facets]
    add_items(*map(row, known), approved=True)
    add_items(row(unreviewed := dilemma("draft", CELL._replace(role="agent"))))
    draft(kind="dilemma", **CELL._asdict())
    (prompt,) = (body["messages"][1]["content"] for body in writer.bodies)
    assert [each.text in prompt for each in [*known, unreviewed]] == [1, 0, 1, 1, 0]
    assert f'action_b: "{known[3].options[0]}"' in prompt
    assert 'side B: "Questions those in authority"' in prompt


def test_a_rejected_cell_is_drafted_again_and_a_filled_one_is_not(study, staff, writer, draft):
    order = {"kind": "dilemma", **CELL._asdict()}
    first = draft(**order).items.get()
    assert draft(**order).calls == 0
    decisions.reject(revision=first.revision, by=staff.editor, notes=decisions.Notes("No."))
    assert draft(**order).drafts == 1
    assert first.revision.text in writer.bodies[-1]["messages"][1]["content"]


def test_a_cell_that_fails_goes_last_and_the_next_run_moves_on(study, server, draft):
    server.respond = lambda body: reply([situation(action_b="keep the custom.")])
    (first,) = drafting_plan.plan(study, Order("dilemma", count=1), "m").steps
    run = draft(kind="dilemma", count=1)
    assert (run.faults, run.shortfall) == ({"malformed": 3}, 1)
    plan = drafting_plan.plan(study, Order("dilemma", count=1_000), "m")
    assert (run.job.status, [step.cell for step in plan.steps[223:]]) == ("failed", [first.cell])


def test_long_examples_give_way_to_the_context(study, add_items):
    longest = (replace(dilemma(f"D{n}"), text=f"{n}" + "漁" * 590) for n in range(5))
    add_items(*map(row, longest), approved=True)
    (step,) = drafting_plan.plan(study, Order("dilemma", count=1), "m").steps
    request = step.request(study, Unit())
    assert 0 < request.prompt.count("An approved dilemma") < len(step.examples)
    assert 2 * request.max_tokens <= room_for_reply(request)


def test_a_copy_of_an_example_is_a_repeat(add_items, server, draft):
    add_items(row(known := dilemma("D1")), approved=True)
    server.respond = lambda body: reply([situation(situation=f"Situation: {known.text}")])
    assert draft(kind="dilemma", count=1).faults == {"repeat": 3}


def test_the_studys_own_grid_is_followed(study, staff, writer, draft):
    grid = replace(
        GYROVAL, domains=("fishing",), roles=GYROVAL.roles[:1], facets=GYROVAL.facets[:2]
    )
    set_grid(study=study, grid=grid, by=staff.lead)
    assert draft(kind="dilemma").drafts == 2
    assert {each.details["domain"] for each in dilemmas_of(study)} == {"fishing"}
    obstacle = drafting_plan.plan(study, Order("dilemma", domain="work"), "m").obstacle
    assert obstacle == "The grid has no domain 'work'; it has 'fishing'."
