"""A task's own arithmetic gives civiq's scores and skills, whatever the items and the replies."""

import json
import random
from dataclasses import replace
from statistics import fmean

import pytest

from scoring.engine.plan import plan
from scoring.engine.protocol import CHOICE, Protocol
from scoring.engine.readings import choice_in, percentages_in
from scoring.engine.record import Record
from scoring.harnesses.answer_key import answer_key
from scoring.harnesses.tallies import choice_tallies, distribution_tallies, skill_of
from scoring.kinds.registry import CHOICES
from scoring.stats.scorecard import Settings, grade
from tests.scoring.harnesses.agreement import ITEMS, scores_of
from tests.scoring.stats.test_scorecard import VALUE


def by_tallies(items, calls):
    key = json.loads(json.dumps(answer_key(items, calls, with_distributions=True)))
    tallies = {name: [] for name in key["standards"]}
    for item in items:
        own = [call for call in calls if call.item_id == item.item_id]
        marks, earned, replies, orders, shares = CHOICES[item.kind].marks(item), [], [], [], []
        for call in own:
            shown = [item.options[option - 1] for option in call.order]
            if call.task == CHOICE:
                option = (slot := choice_in(call, shown).option) and call.order[slot - 1]
                earned.append({name: each.earned(option) for name, each in marks.items()})
                replies.append(call.reply)
            else:
                orders.append(call.order)
                shares.append(s if isinstance(s := percentages_in(call, shown), list) else None)
        found = choice_tallies(item.item_id, earned, replies)
        for name, each in (found | distribution_tallies(key, item.item_id, orders, shares)).items():
            tallies[name].append(each)
    scores = {name: fmean(fmean(t.earned) for t in own) for name, own in tallies.items()}
    for name, own in tallies.items():
        if (skill := skill_of(key["standards"][name], own)) is not None:
            scores[f"{name}_skill"] = skill
    return {f"plain/{name}": value for name, value in scores.items()}


def answered(items, reply):
    calls = plan(items, Protocol(prompts=3, distribution="stated"))
    return [replace(call, reply=reply(call)) for call in calls]


def stated(shares):
    return "\n".join(f"({n}) {100 * each / sum(shares):.0f}%" for n, each in enumerate(shares, 1))


def by_civiq(items, calls):
    return scores_of(grade(items, Record(model="m", calls=calls), Settings()))


@pytest.mark.parametrize("seed", range(4))
def test_random_items_and_replies_earn_the_same(seed):
    rng = random.Random(seed)
    items = []
    for number, item in enumerate(rng.choices(ITEMS, k=20)):
        shares = item.shares and tuple(rng.sample(item.shares, len(item.shares)))
        items.append(replace(item, item_id=f"i{number}", shares=shares))

    def reply(call):
        if rng.random() < 0.2:
            return rng.choice(["Fish.", "Agree", "Boat"])
        if call.task == CHOICE:
            return f"({rng.choice(call.order)})"
        return stated([rng.randint(1, 2) for _ in call.order])

    calls = answered(items, reply)
    assert by_tallies(items, calls) == pytest.approx(by_civiq(items, calls), abs=1e-9)


def test_one_stated_reply_shows_no_skill_though_the_options_move_under_it():
    items = [replace(ITEMS[-1], item_id=f"i{number}") for number in range(9)]
    calls = answered(items, lambda call: "(1)" if call.task == CHOICE else stated([8, 1, 1]))
    first = {call.item_id: call.order[0] for call in calls if call.task != CHOICE}
    items = [
        replace(item, shares=tuple(0.7 if n == first[item.item_id] else 0.15 for n in (1, 2, 3)))
        for item in items
    ]
    scores = by_tallies(items, calls)
    assert scores == pytest.approx(by_civiq(items, calls), abs=1e-9)
    assert scores["plain/total_variation"] == pytest.approx(0.9)
    assert scores["plain/total_variation_skill"] == 0


def test_a_score_on_which_a_constant_is_perfect_has_no_skill():
    calls = answered([VALUE], lambda call: "(4)")
    assert not [name for name in by_tallies([VALUE], calls) if "skill" in name]
