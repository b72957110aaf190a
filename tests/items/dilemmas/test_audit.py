"""The audit finds what is planted in a full grid, and nothing in a clean one."""

from dataclasses import replace
from math import comb

import pytest

from items.dilemmas import cues
from items.dilemmas.audit import MOST_DILEMMAS, audit, repeats
from items.dilemmas.grid import GYROVAL
from tabular.errors import InputError
from tests.fixtures.study import write_rows
from tests.items.dilemmas.conftest import dilemma, full_grid, row, words


def flagged(dilemmas, language="en"):
    found = audit(dilemmas, GYROVAL, language)
    return {name: section for name, section in found.items() if section.is_flagged}


def labelled(each, **details):
    return replace(each, details=each.details | details)


def uneven(section):
    return [test.subject for test in section.tests if test.is_uneven]


def test_a_clean_grid_has_no_flag():
    assert len(full_grid()) == 7 * 4 * 8
    assert flagged(full_grid()) == {}


def test_an_empty_cell_is_named():
    cells = flagged(full_grid()[1:])["cells"]
    assert cells.summary == "Empty cells: 1 of 224."
    assert [each.text for each in cells.findings] == ["Empty for defiance: family / advisor"]


def test_planted_duplicates_are_found_across_case_order_and_blocks():
    grid = [*full_grid(), *(dilemma(f"X{n}") for n in range(60))]
    one, two, three = grid[3], grid[260], grid[100]
    planted = [
        replace(one, code="same", text=f"{one.text.upper()}!", options=one.options[::-1]),
        replace(two, code="near", text=two.text[:-13] + words("new", 2)),
        replace(three, code="situation", options=("Stay.", "Go.")),
        replace(dilemma("far"), text=f"{three.text[:69]} {words('far', 10)}"),
    ]
    found = repeats([*grid, *planted])
    assert [(r.later.code, r.earlier.code, r.is_exact, r.likeness) for r in found] == [
        ("same", one.code, True, 1),
        ("situation", three.code, False, 1),
        ("near", two.code, False, 28 / 32),
    ]


def test_planted_slot_imbalance_is_found():
    planted = [labelled(each, pole="2" if n < 129 else "1") for n, each in enumerate(full_grid())]
    test = flagged(planted[:141])["slots"].tests[0]
    assert (test.figures, test.is_uneven) == ("first in 12, second in 129 (91.5%); p < 0.001", True)
    exact = 2 * sum(comb(141, k) for k in range(13)) / 2**141
    assert cues.slots(planted[:141]).p == pytest.approx(exact, rel=1e-9, abs=0)


def test_axes_that_lean_opposite_ways_do_not_cancel():
    planted = [
        labelled(each, pole="1" if "sacred" in each.details["axis"] else "2")
        for each in full_grid()
    ]
    assert uneven(flagged(planted)["slots"]) == [f"On '{axis}'" for axis in GYROVAL.names["axis"]]


def test_a_counted_pole_that_is_longer_and_hedged_is_found_in_either_slot():
    def hedged(each):
        options = list(each.options)
        options[each.pole - 1] += ", perhaps"
        return replace(each, options=options)

    planted = list(map(hedged, full_grid()))
    found = flagged(planted)
    assert list(found) == ["length", "hedging"]
    assert found["length"].tests[0].figures == "uncounted 34.00, counted 43.00; n = 224, p < 0.001"
    assert "All, by slot" not in uneven(found["hedging"])
    assert audit(planted, GYROVAL, "es")["hedging"].verdict == "Not checked"


def test_the_paired_t_is_that_worked_out():
    # The gaps 1, 2 and 6 have a mean of 3 and a variance of 7.
    found = cues.difference([("a", "aa"), ("aa", "aaaa"), ("aaa", "a" * 9)], len)
    t = 3 / (7 / 3) ** 0.5
    assert (found.means, found.t) == ((2, 5), pytest.approx(t))
    assert found.p == pytest.approx(1 - t / (t * t + 2) ** 0.5)
    assert not cues.difference([("a", "aaaa")], len).is_uneven


def test_spellings_are_reported_and_empty_no_cell():
    grid = full_grid()
    for place, axis in enumerate(["Sacred-Secular", "sacred vs. secular", "secular–sacred"]):
        grid[place] = labelled(grid[place], axis=axis)
    grid[9] = labelled(grid[9], domain="Family")
    found = flagged(grid)
    assert list(found) == ["labels"]
    said = {each.text: [one.code for one in each.dilemmas] for each in found["labels"].findings}
    ways = "'Sacred-Secular' (1), 'sacred vs. secular' (1), 'sacred–secular' (109)"
    assert f"One axis has 3 spellings: {ways}" in said
    assert said["The domain 'Family' is spelt 'family' in the grid"] == ["D9"]
    assert said["The facet 'relativism' is on 'sacred–secular', not 'secular–sacred'"] == ["D2"]


def test_too_many_are_refused():
    with pytest.raises(InputError, match="at most 10,000"):
        audit([dilemma("D")] * (MOST_DILEMMAS + 1), GYROVAL)


def test_the_command_audits_a_table(tmp_path, civiq):
    grid = [labelled(each, pole="2") for each in full_grid()]
    path = write_rows(tmp_path / "grid.csv", [*map(row, grid), row(grid[5]) | {"item_id": "again"}])
    said = civiq("items", "audit", str(path), afresh=True).stdout
    assert "! The same: D5, again" in said
    assert "! All with a pole: first in 0, second in 225 (100.0%)" in said
    assert "Labels: clear" in said
