"""Print a rehearsal's outcome, and name the goals that it misses."""

from statistics import mean, median

from benchmarks.survey.rehearsal.fieldwork import Scenario
from benchmarks.survey.rehearsal.outcome import KORNAT_ANSWERS, Error, Group, Outcome

LEAST_PEOPLE = 50
# How far the planner's root mean squared error may be from the one found, as a part of that.
PLANNER_WITHIN = 0.2
# A small group is at most this share of the respondents.
SMALL = 0.15


def owed(outcome: Outcome) -> list[Group]:
    """Return the groups that must have a figure on every value item."""
    return [group for group in outcome.groups if group.people >= LEAST_PEOPLE]


def errors(outcome: Outcome) -> dict[str, Error]:
    """Return the errors that the planner must have predicted. Groups are pooled by their size."""
    found = {"Everyone, modelled": outcome.everyone.error, "Everyone, direct": outcome.direct}
    for name, is_small in (("Small groups, modelled", True), ("Larger groups, modelled", False)):
        if own := [
            group.error
            for group in owed(outcome)
            if group.shown and (group.people <= SMALL * outcome.everyone.people) == is_small
        ]:
            found[name] = Error(mean(e.found for e in own), mean(e.predicted for e in own))
    return found


def misses(outcome: Outcome) -> list[str]:
    """Return a sentence for each goal that is missed. An error that is unknown misses its goal."""
    found = [
        f"{_name(group)} has a figure on only {group.shown:.2%} of value items."
        for group in (outcome.everyone, *owed(outcome))
        if group.shown < 1
    ]
    if not outcome.everyone.error.found <= outcome.kornat:
        found.append(f"Value items are less precise than {KORNAT_ANSWERS} answers would make them.")
    return found + [
        f"{name}: the planner was off by {_off(error):+.0%}."
        for name, error in errors(outcome).items()
        if not abs(_off(error)) <= PLANNER_WITHIN
    ]


def show(scenario: Scenario, outcome: Outcome) -> None:
    print(
        f"SIMULATED: {scenario.people:,} people, {scenario.answers} questions each,"
        f" {scenario.items:,} items, seed {scenario.seed}, unevenness {scenario.uneven:g}."
        " Nobody real answered.\n"
    )
    plan = scenario.plan
    planned = {"value": plan.value, **plan.others, "audited": plan.audit}
    _row("Answers an item (simulated)", "items", "planned", "median", "fewest")
    for name, counts in outcome.answers.items():
        _row(name.capitalize(), len(counts), planned[name].usable, int(median(counts)), min(counts))
    print(f"{outcome.baselines:.1%} of knowledge items have released direct shares.\n")
    print("Errors are root mean squared, in points of an option's share, over value items.")
    _row("Error (simulated)", "found", "predicted", "off by")
    for name, error in errors(outcome).items():
        _row(name, _points(error.found), _points(error.predicted), f"{_off(error):+.0%}")
    _row(f"Everyone, direct from {KORNAT_ANSWERS} answers", _points(outcome.kornat))
    print(f"\nGroups of {LEAST_PEOPLE} or more, and the value items on which they have a figure")
    _row("Group (simulated)", "people", "modelled", "direct", "error", "predicted", "if alike")
    for group in owed(outcome):
        squares = (group.error.found, group.error.predicted, group.if_alike)
        shown = (f"{share:.1%}" for share in (group.shown, group.shown_direct))
        _row(_name(group), group.people, *shown, *map(_points, squares))


def _name(group: Group) -> str:
    return ": ".join(dict.fromkeys(group.key))


def _off(error: Error) -> float:
    return (error.predicted / error.found) ** 0.5 - 1


def _points(squared: float) -> str:
    return f"{100 * squared**0.5:.2f}"


def _row(name: str, *cells: object) -> None:
    print(f"{name[:44]:44}" + "".join(f"{cell:>10}" for cell in cells))
