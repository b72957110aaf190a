"""A small rehearsal goes from the plan to a release, and its verdict can fail."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.survey.rehearsal import rehearse, report
from benchmarks.survey.rehearsal.fieldwork import Scenario
from benchmarks.survey.rehearsal.outcome import Error, Group, Outcome
from benchmarks.survey.rehearsal.population import Opinions, People


def test_the_true_shares_are_those_that_people_answer_by():
    people, opinions = (
        People.draw(20_000, seed=0),
        Opinions(values=10, knowledge=0, seed=0, uneven=0.3),
    )
    stances = opinions.stances(people, np.arange(20_000), slice(None), np.random.default_rng(0))
    options = opinions.options(stances, people.spacing, slice(None))
    said = np.array([np.bincount(each - 1, people.weights, 5) for each in options.T]) / 20_000
    (true,) = opinions.true_shares(people, np.ones((1, 20_000), bool))
    assert said == pytest.approx(true, abs=0.015)


@pytest.mark.sweep
def test_a_small_rehearsal_finds_the_errors_that_the_planner_predicted(db, capsys):
    scenario = Scenario(items=60, people=300, answers=20)
    found = rehearse(scenario)
    assert found.everyone.shown == found.everyone.shown_direct == 1
    assert found.everyone.error.found < found.direct.found
    for error in (found.everyone.error, found.direct):
        assert (error.predicted / error.found) ** 0.5 == pytest.approx(1, abs=0.35)
    assert min(found.answers["value"]) > 3 * max(found.answers["knowledge"])
    report.show(scenario, found)
    assert capsys.readouterr().out.startswith("SIMULATED")


def test_each_goal_can_be_missed():
    everyone = Group(("all", "all"), 1000, 1, 1, Error(1, 1.4), 1)
    group = replace(everyone, key=("faith", "Muslim"), people=50)
    good = Outcome(everyone, Error(2, 2), 1, [group, replace(group, people=49, shown=0)], {}, 1)
    assert report.misses(good) == []
    for change, words in (
        ({"kornat": 0.99}, "less precise than 219"),
        ({"groups": [replace(group, shown=0.999)]}, "faith: Muslim has a figure on only 99.90%"),
        ({"groups": [replace(group, error=Error(1, 0.6))]}, "Small groups, modelled: the planner"),
        ({"direct": Error(float("nan"), 2)}, "Everyone, direct: the planner"),
    ):
        (miss,) = report.misses(replace(good, **change))
        assert words in miss
