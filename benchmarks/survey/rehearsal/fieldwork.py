"""Plan the study with the planner's arithmetic, and field it through the survey's own code."""

import json
import random
from dataclasses import dataclass
from functools import cached_property
from unittest.mock import patch

import numpy as np
from django.db import transaction

from benchmarks.survey.rehearsal.population import Opinions, People
from benchmarks.survey.study import open_survey
from studies.models import Study
from surveys import keys, sql
from surveys.assignment import dif_audit, next_block, provisional_weights, wanted
from surveys.models import Link, Respondent
from surveys.pace import simulated_time
from surveys.respondent import answers
from surveys.sampling.forecast import Design, Forecast, Kind, forecast

SLUG = "rehearsal"
# As in the paper, four items in ten are value items, and one question in ten is a check.
VALUE_SHARE, CHECK_RATE, BLOCK = 0.4, 0.1, 10
KNOWLEDGE_SIZE, AUDITED_ONE_IN, VALUES_PER_CHECK = 20, 60, 20
SKIPPED, SECONDS = 0.02, 18
# How far the answer to a rewording strays from that to its twin.
WOBBLE = 0.3
# The worker rakes afresh at 3%, which would take most of a rehearsal's time.
REWEIGH_AT_GROWTH = 1.3

_ASKED = 'SELECT position, item_id, "order" FROM surveys_answer WHERE block_id = %s ORDER BY 1'


@dataclass(frozen=True)
class Scenario:
    """Hold the size of a rehearsal, from which its plan and its people follow."""

    items: int = 10_000
    people: int = 6_000
    answers: int = 150  # questions put to each person, checks included
    seed: int = 0
    uneven: float = 0.0  # See `Opinions`.

    @property
    def values(self) -> int:
        return round(VALUE_SHARE * self.items)

    @property
    def knowledge(self) -> int:
        return self.items - self.values

    @cached_property
    def respondents(self) -> People:
        return People.draw(self.people, 3 * self.seed)

    @cached_property
    def opinions(self) -> Opinions:
        return Opinions(
            values=self.values, knowledge=self.knowledge, seed=self.seed, uneven=self.uneven
        )

    @cached_property
    def plan(self) -> Forecast:
        """Return the planner's forecast. It takes its design effect from other arrivals."""
        return forecast(
            Design(
                people=self.people,
                minutes=self.answers * SECONDS / 60,
                bound=None,
                items=self.values,
                others=[Kind("knowledge", self.knowledge, KNOWLEDGE_SIZE, is_keyed=True)],
                audited=self.knowledge // AUDITED_ONE_IN,
                audit_answers=dif_audit.ANSWERS,
                seconds=SECONDS,
                lost=CHECK_RATE + SKIPPED,
                design_effect=People.draw(self.people, 3 * self.seed + 1).design_effect,
            )
        )


def field(scenario: Scenario) -> Study:
    """Open the survey with the plan's sizes, and put every person through their blocks."""
    kinds = ["value"] * scenario.values + ["knowledge"] * scenario.knowledge
    checks = max(scenario.values // VALUES_PER_CHECK, 1)
    link = open_survey(SLUG, items=kinds, checks=checks, seed=scenario.seed)
    study, plan = link.study, scenario.plan
    sizes = {"value": plan.value.effective, "knowledge": KNOWLEDGE_SIZE}
    wanted.set_sizes(study=study, sizes=sizes, by=None)
    dif_audit.set_count(study=study, count=plan.audit.items, by=None)
    phones, due = _Phones(scenario, link), 25.0
    # Keys decide the order in which sums are added up, and so their last digits.
    chance = random.Random(f"keys {scenario.seed}")
    with patch.object(keys, "random_key", lambda: chance.getrandbits(63)):
        for person in range(scenario.people):
            if person >= due:
                provisional_weights.reweigh(study.pk, pause=0)
                due *= REWEIGH_AT_GROWTH
            phones.take_part(person)
    return study


class _Phones:
    """Answer for simulated people, who all read with care."""

    def __init__(self, scenario: Scenario, link: Link) -> None:
        self.scenario, self.link, self.consent = scenario, link, link.study.consents.get()
        self.dealer, self.rng = random.Random(scenario.seed), np.random.default_rng(scenario.seed)
        rows = link.study.items.values_list("pk", "kind", "code", "twin__code")
        self.items = {pk: (kind, int(twin or code)) for pk, kind, code, twin in rows}

    @transaction.atomic
    def take_part(self, person: int) -> None:
        respondent = Respondent.objects.create(
            pk=keys.random_key(),
            study=self.link.study,
            link=self.link,
            consent=self.consent,
            demographics=self.scenario.respondents.demographics(person),
            simulated=True,
        )
        options = self._options(person)
        for _ in range(self.scenario.answers // BLOCK):
            block = next_block.hand_out(
                respondent=respondent, link=self.link, language="en", rng=self.dealer
            )
            if block is None:
                return
            said = {}
            for position, item, order in sql.rows(_ASKED, block):
                kind, number = self.items[item]
                option = 1 if kind == "attention" else options[kind][number]
                if self.dealer.random() >= SKIPPED:
                    slot = json.loads(order).index(option) + 1
                    said[position] = answers.Said(slot, "", 1000 * SECONDS)
            simulated_time.let_pass(BLOCK * SECONDS, key=respondent.pk)
            answers.save(block_id=block, said=said, finish=True)

    def _options(self, person: int) -> dict[str, np.ndarray]:
        """Return what someone would choose, by kind and then by the item's number. Keys are 1."""
        scenario, rng, people = self.scenario, self.rng, self.scenario.respondents
        opinions, who, every = scenario.opinions, np.array([person]), slice(None)
        stances = opinions.stances(people, who, every, rng)
        again = stances + WOBBLE * rng.normal(size=scenario.values)
        is_right = opinions.is_right(people, person, rng)
        chosen = np.where(is_right, 1, rng.integers(2, 5, scenario.knowledge))
        return {
            "value": opinions.options(stances, people.spacing[who], every)[0],
            "consistency": opinions.options(again, people.spacing[who], every)[0],
            "knowledge": np.concatenate([np.zeros(scenario.values, int), chosen]),
        }
