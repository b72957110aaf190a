"""The table of waits and its census say what they could not measure."""

import sys
from types import SimpleNamespace

import pytest

from benchmarks.waits import MissingPeer, Row, table
from benchmarks.waits.census import Wait, commands, jobs, listing, untimed
from studies.jobs import KINDS


def test_every_command_function_and_job_has_a_recipe_or_a_reason():
    assert commands.registered() == {*commands.RECIPES, *commands.UNTIMED}
    assert commands.documented() == {*commands.FUNCTIONS, *commands.UNTIMED_FUNCTIONS}
    own = {name for name in KINDS if not name.startswith("tests.")}  # Other tests add kinds.
    assert own == {*jobs.TIMED, *jobs.UNTIMED}


@pytest.mark.parametrize(
    ("error", "results"),
    [(MissingPeer("R is not installed"), ["met", ""]), (KeyError(), ["met", table.MISSED])],
)
def test_rows_that_break_off_say_so(monkeypatch, error, results):
    def rows(bench):
        yield Row("Weighing", "1 s", "2 s", "2 times", True)
        raise error

    monkeypatch.setitem(sys.modules, "broken", SimpleNamespace(rows=rows))
    found = table.measure("broken", None)
    assert list(map(table.result, found)) == results
    assert found[1].against == "R is not installed" * isinstance(error, MissingPeer)


@pytest.mark.parametrize(
    ("wait", "is_sound"),
    [
        (Wait("job", "a", 3, 3, "its page"), True),
        (Wait("job", "a", 3, 3), False),
        (Wait("job", "a", 9, 9, "its page"), False),
        (*untimed("job", {"a"}, set(), {"a": "it waits on a model"}), True),
        (*untimed("job", {"a"}, set(), {}), False),
    ],
)
def test_the_census_fails_on_silence_steep_growth_and_forgotten_work(wait, is_sound):
    text, found = listing.listed([wait], [Wait("job", "a", 0.3, 0.3)])
    assert (found, "**" not in text) == (is_sound, is_sound)
