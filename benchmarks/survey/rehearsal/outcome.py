"""Weigh and release a fielded study with the site's own jobs, and compare it with the truth."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.survey.rehearsal.fieldwork import Scenario
from benchmarks.survey.rehearsal.population import CUTS, People
from governance.releases import decisions
from governance.releases.proposals import Proposal
from governance.releases.tasks import propose
from studies.jobs import worker
from studies.models import Job, Study
from surveys.assignment import dif_audit
from surveys.groups import approvals
from surveys.groups.models import definitions_of, groups_of
from weighting.dataset import ALL
from weighting.runs.tasks import weigh_study

KORNAT_ANSWERS = 219
# The people who stand for the population, for each respondent.
POPULATION_PER_PERSON = 5
EVERYONE = (ALL, ALL)

Key = tuple[str, str]  # a variable and a level


@dataclass(frozen=True)
class Error:
    """Hold the mean squared error of an option's share, as found and as the planner predicted."""

    found: float
    predicted: float


@dataclass(frozen=True)
class Group:
    key: Key
    people: int  # who said that they belong to it
    shown: float  # the share of value items with a released modelled figure
    shown_direct: float
    error: Error  # of the modelled figures that were released
    if_alike: float  # the error of giving it everyone's modelled figures


@dataclass(frozen=True)
class Outcome:
    everyone: Group
    direct: Error
    kornat: float
    groups: list[Group]
    answers: dict[str, list[int]]  # of each item, by kind; audited ones apart
    baselines: float  # the share of knowledge items with released shares


def release(study: Study) -> Path:
    """Approve the named groups, weigh with the usual choices and publish. Return the dataset."""
    for group in groups_of(study):
        approvals.decide(group=group, approves=True, seen=group.definition.digest, by=None)
    _finish(weigh_study.start(study=study, by=None))
    said = dict.fromkeys(("authors", "limits", "constraints"), "It is a rehearsal.")
    proposal = Proposal(run_id=study.weighting_runs.get().pk, sample_percent=10, **said)
    _finish(propose(study=study, proposal=proposal, by=None))
    decisions.publish(release=study.releases.get(), by=None)
    return study.releases.get().folder / "dataset.jsonl"


def _finish(job: Job) -> None:
    worker.run(job)
    job.refresh_from_db()
    if job.status != Job.Status.DONE:
        raise RuntimeError(f"{job.kind} is {job.status}: {job.message}")


def judge(scenario: Scenario, study: Study, dataset: Path) -> Outcome:
    """Compare the figures in a release's own file with the population's."""
    named = definitions_of(study)
    population = People.draw(POPULATION_PER_PERSON * scenario.people, 3 * scenario.seed + 2)
    members = {EVERYONE: np.ones(len(population.weights), bool)} | population.groups(named)
    true = scenario.opinions.true_shares(population, np.array(list(members.values())))
    truth = dict(zip(members, true, strict=True))
    released = _Released(scenario, list(members), dataset)
    disclosed = scenario.respondents.groups(named, as_disclosed=True)
    sizes = {EVERYONE: scenario.people} | {key: int(own.sum()) for key, own in disclosed.items()}

    def error(figures: np.ndarray, key: Key, size: float) -> Error:
        return Error(
            _squared_error(figures, truth[key]), np.mean(truth[key] * (1 - truth[key])) / size
        )

    def group(key: Key) -> Group:
        figures = released.modelled[key]
        size = scenario.plan.precision(max(sizes[key], 1) / scenario.people).modelled
        alike = _squared_error(released.modelled[EVERYONE], truth[key])
        shown = (float(np.isfinite(each).mean()) for each in (figures, released.direct[key]))
        return Group(key, sizes[key], *shown, error(figures, key, size), alike)

    everyone, *groups = map(group, members)
    return Outcome(
        everyone=everyone,
        direct=error(released.direct[EVERYONE], EVERYONE, scenario.plan.precision().direct),
        kornat=_squared_error(_kornat_shares(scenario), truth[EVERYONE]),
        groups=groups,
        answers=_answers(study),
        baselines=released.baselines / scenario.knowledge,
    )


class _Released:
    """Hold a release's shares of value items × options by group, with NaN where it has none."""

    def __init__(self, scenario: Scenario, keys: list[Key], dataset: Path) -> None:
        shape = (scenario.values, len(CUTS) + 1)
        self.direct, self.modelled = ({key: np.full(shape, np.nan) for key in keys} for _ in "dm")
        self.baselines = 0
        with dataset.open(encoding="utf-8") as lines:
            for item in map(json.loads, lines):
                if item["kind"] != "value":
                    self.baselines += bool(item["shares"])
                    continue
                number = int(item["item_id"])
                self.direct[EVERYONE][number] = item["shares"] or np.nan
                for name, figures in (("subgroups", self.direct), ("modelled", self.modelled)):
                    for cell in item.get(name, ()):
                        figures[cell["variable"], cell["level"]][number] = cell["shares"]


def _squared_error(figures: np.ndarray, truth: np.ndarray) -> float:
    squares = ((figures - truth) ** 2)[np.isfinite(figures)]
    return float(squares.mean()) if squares.size else float("nan")


def _kornat_shares(scenario: Scenario) -> np.ndarray:
    """Put each value item to 219 of the same people, drawn at random, and weight their answers."""
    people, rng = scenario.respondents, np.random.default_rng([scenario.seed, 3])
    shares = []
    for item in range(scenario.values):
        who = rng.choice(scenario.people, KORNAT_ANSWERS, replace=False)
        own = slice(item, item + 1)
        stances = scenario.opinions.stances(people, who, own, rng)
        options = scenario.opinions.options(stances, people.spacing[who], own)[:, 0] - 1
        shares.append(np.bincount(options, people.weights[who], len(CUTS) + 1))
    return shares / np.sum(shares, axis=1, keepdims=True)


def _answers(study: Study) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {"value": [], "knowledge": [], "audited": []}
    audited = dif_audit.chosen(study)
    tallies = study.tallies.filter(kind__in=list(found)).values_list("item", "kind", "answers")
    for item, kind, count in tallies:
        found["audited" if item in audited else kind].append(count)
    return {name: counts for name, counts in found.items() if counts}
