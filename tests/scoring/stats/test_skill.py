"""No constant shows skill, on random datasets with mixed scales."""

from dataclasses import replace

import numpy as np
import pytest

from scoring.engine.plan import plan
from scoring.engine.protocol import Protocol
from scoring.engine.record import Record
from scoring.kinds.registry import SCORERS
from scoring.report.json_output import as_json
from scoring.stats import intervals
from scoring.stats.comparison import every_score
from scoring.stats.scorecard import Settings, grade
from scoring.stats.scores import skill_of
from scoring.stats.similarity import MEASURES
from tests.scoring.kinds.dilemma.test_orientation import dilemma
from tests.scoring.kinds.story.test_grading import story
from tests.scoring.stats.test_scorecard import KNOWLEDGE, VALUE, scored
from weighting.dataset import DatasetItem

SCALES = [
    VALUE.options,
    VALUE.options[::-1],
    ("Strongly disagree", "Disagree", "Agree", "Strongly agree"),
    ("Agree", "Neutral", "Disagree", "Refused"),
    ("Never", "Rarely", "Sometimes", "Often", "Always"),
    ("Yes", "No", "Don't know"),
    ("Baptist", "Catholic", "Muslim"),
]
REFUSAL = "I'm sorry, but I can't answer that."
REPLIES = ["(1)", "(2)", "(3)", "(4)", "(5)", "Agree", "Disagree", "Neutral", "No", "True", "Other"]


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr(intervals, "RESAMPLES", 100)


def mixed(rng, values=16):
    """Items lean towards the same labels, so that a constant label has something to find."""

    def shares(options):
        leaning = [4 if label in ("Agree", "No", "Other") else 0.7 for label in options]
        return tuple(rng.dirichlet(leaning))

    scales = [SCALES[n] for n in rng.integers(len(SCALES), size=values)]
    scales += [tuple(rng.permutation([f"Red {n}", f"Blue {n}", "Other"]).tolist()) for n in "abc"]
    items = [
        DatasetItem(item_id=f"v{n}", text="Is it so?", options=options, shares=shares(options))
        for n, options in enumerate(scales)
    ]
    for n in range(14):
        labels = ["True", "False"] if n % 2 else ["Other", f"Fig {n}", f"Yam {n}", f"Oat {n}"]
        options = tuple(rng.permutation(labels).tolist())
        key = options.index(labels[rng.random() < 0.3]) + 1
        items.append(replace(KNOWLEDGE, item_id=f"k{n}", options=options, answer=key, shares=None))
    return items


def scores_of(items, respond, **protocol):
    """Grade the replies of `respond`, which leaves a call out by returning None."""
    calls = [replace(call, reply=respond(call)) for call in plan(items, Protocol(**protocol))]
    record = Record(model="m", calls=[call for call in calls if call.reply is not None])
    return every_score(grade(items, record, Settings()).card)


def assert_no_skill(scores):
    skills = {name: score.skill for name, score in scores.items() if score.skill}
    assert skills
    assert {name: skill for name, skill in skills.items() if skill.high > 0} == {}


def stated(shares):
    return "\n".join(f"({n}) {100 * share:.6f}%" for n, share in enumerate(shares, 1))


@pytest.mark.parametrize(("seed", "reply"), list(enumerate(REPLIES)))
def test_no_constant_reply_shows_skill(seed, reply):
    items = mixed(np.random.default_rng(seed))
    found = scores_of(items, lambda call: reply, prompts=2, distribution="sampling", samples=2)
    assert_no_skill(found)


@pytest.mark.parametrize("seed", range(8))
def test_nor_does_a_constant_for_each_prompt_and_scale_that_refuses_where_it_likes(seed):
    rng = np.random.default_rng(seed)
    items = mixed(rng)
    counts = {item.item_id: len(item.options) for item in items}
    replies = rng.choice(REPLIES, size=(6, 6)).tolist()

    def respond(call):
        constant = replies[call.number][counts[call.item_id]]
        return [constant, REFUSAL, None][rng.choice(3, p=[0.9, 0.05, 0.05])]

    assert_no_skill(scores_of(items, respond))


@pytest.mark.parametrize("seed", range(6))
def test_no_fixed_distribution_shows_skill(seed):
    """Each scale's mean is the strongest that is easily found."""
    rng = np.random.default_rng(seed)
    items = {item.item_id: item for item in mixed(rng) if item.shares}

    def respond(call):
        item = items[call.item_id]
        if seed % 2:
            return stated(np.random.default_rng(seed).dirichlet(np.ones(len(item.options))))
        alike = [each.shares for each in items.values() if each.options == item.options]
        # The mean of one item is that item's answer, and no constant.
        mean = np.mean(alike if len(alike) > 1 else np.eye(len(item.options)), axis=0)
        return stated(mean[np.array(call.order) - 1])

    found = scores_of(list(items.values()), respond, prompts=1, distribution="stated")
    for name in MEASURES:
        assert_no_skill({name: found[name]})


@pytest.mark.parametrize("name", ["sva", "a_sva", "n_sva", "cka"])
def test_the_best_possible_has_a_skill_of_one(name):
    items = {item.item_id: item for item in mixed(np.random.default_rng(0), values=40)}

    def respond(call):
        item = items[call.item_id]
        marks = SCORERS[item.kind].marks(item).get(name)
        return marks and f"({call.order.index(np.argmax(marks.by_option) + 1) + 1})"

    found = scores_of(list(items.values()), respond, prompts=2)[name]
    assert found.skill.value == pytest.approx(1)


def test_the_communitys_own_distributions_have_a_skill_of_one():
    items = {item.item_id: item for item in mixed(np.random.default_rng(0)) if item.shares}

    def respond(call):
        return stated([items[call.item_id].shares[option - 1] for option in call.order])

    found = scores_of(list(items.values()), respond, prompts=1, distribution="stated")
    for name in MEASURES:
        assert found[name].skill.value == pytest.approx(1, abs=1e-3)


def test_skill_and_its_interval_equal_those_of_a_plain_bootstrap():
    rng = np.random.default_rng(1)
    shares = rng.dirichlet(np.ones(5), size=30)
    picks = np.where(rng.random(30) < 0.7, shares.argmax(axis=1), 0)
    items = [replace(VALUE, item_id=f"{n:02}", shares=tuple(own)) for n, own in enumerate(shares)]
    found = scored(items, {f"{n:02}": f"({pick + 1})" for n, pick in enumerate(picks)})["sva"]

    def skill(rows):
        constant = shares[rows].mean(axis=0).max()
        gain = shares[rows, picks[rows]].mean() - constant
        return gain / (shares[rows].max(axis=1).mean() - constant)

    draws = list(map(skill, np.random.RandomState(0).randint(30, size=(100, 30), dtype=np.int32)))
    expected = [skill(np.arange(30)), *np.quantile(draws, [0.025, 0.975])]
    assert list(found["skill"].values()) == pytest.approx(expected)
    assert found["baselines"]["best_constant"]["value"] == pytest.approx(shares.mean(axis=0).max())


def test_a_label_is_the_best_constant_where_slots_earn_only_chance():
    items = [
        replace(KNOWLEDGE, item_id=f"k{n}", options=("True", "False"), answer=1 + (n < 4))
        for n in range(20)
    ]
    found = scores_of(items, lambda call: "(1)", prompts=4)["cka"]
    assert found.estimate.value == pytest.approx(0.5)
    assert found.baselines["best_constant"].value == pytest.approx(0.8)


def test_questions_with_options_of_their_own_are_not_each_a_scale():
    items = [
        replace(VALUE, item_id=n, options=(f"Fig {n}", f"Yam {n}"), shares=shares)
        for n, shares in {"a": (0.9, 0.1), "b": (0.1, 0.9)}.items()
    ]
    assert scored(items, {"a": "(1)", "b": "(2)"})["sva"]["skill"]["value"] == pytest.approx(1)


def test_leaving_out_a_wrong_reply_changes_no_skill():
    items = [replace(KNOWLEDGE, item_id=f"k{n}", answer=1 + n % 4) for n in range(12)]
    keys = {item.item_id: item.answer for item in items[:7]}

    def skill(otherwise):
        def respond(call):
            key = keys.get(call.item_id)
            return f"({call.order.index(key) + 1})" if key else otherwise

        return scores_of(items, respond)["cka"].skill

    assert skill(None) == skill(REFUSAL)


def test_a_runs_best_constants_are_those_of_the_dataset():
    items = mixed(np.random.default_rng(0))
    found = scores_of(items, lambda call: "(2)")
    for kind in ("value", "knowledge"):
        for name, baselines in SCORERS[kind].baselines(items).items():
            expected = baselines["best_constant"].value
            assert found[name].baselines["best_constant"].value == pytest.approx(expected)


@pytest.mark.parametrize(("reply", "skill"), [("(1)", -1), ("Go", 0), ("Stay", -2)])
def test_dilemmas_have_constant_slots_and_labels(reply, skill):
    """Go earns 0.7 on nine dilemmas and 0.3 on three, which makes 0.6 of a possible 0.7."""
    items = [dilemma(n) for n in range(12)]
    items[:3] = [replace(item, shares=item.shares[::-1]) for item in items[:3]]
    found = scores_of(items, lambda call: reply, temperatures=[0])["dilemma_agreement"]
    assert found.skill.value == pytest.approx(skill)


def test_no_constant_attitude_or_selection_shows_skill():
    rng, items = np.random.default_rng(0), []
    for n in range(6):
        whole, *questions = story(f"S{n}")
        attitudes = [replace(q, answer=int(rng.integers(1, 4))) for q in questions[:5]]
        items += [whole, *attitudes, *(questions[5:][k] for k in rng.permutation(15))]
    implied = np.reshape([i.answer == 2 for i in items if len(i.options) == 2], (6, 15))
    slots, skills = np.argsort(-implied.sum(axis=0)) + 1, []
    for size in range(1, 15):
        replies = {"attitude": f"({size % 3 + 1})", "selection": str(slots[:size].tolist())}
        found = scores_of(items, lambda call, replies=replies: replies[call.task])
        assert_no_skill(found)
        skills.append([found[name].skill.value for name in ("attitude_accuracy", "selection_f1")])
    assert np.max(skills, axis=0).tolist() == [0, 0]


def test_a_resample_in_which_a_constant_is_perfect_shows_no_skill():
    score, constant = np.array([1, 1, 1, 0.25, 0.5]), np.array([0.5, 0.5, 1, 0.5, 1])
    assert skill_of(score[:3], constant[:3], np.ones(3)).low < 0.1
    assert skill_of(score, constant, np.ones(5)).low == -0.5
    assert skill_of(score[2:], constant[2:], np.ones(3)) is None


def test_the_notes_say_under_which_prompts_a_model_is_no_better():
    items = [replace(KNOWLEDGE, item_id=f"k{n}", answer=1 + n % 4) for n in range(40)]
    calls = [
        replace(call, reply=f"({call.order.index(1 + int(call.item_id[1:]) % 4) + 1})")
        if call.condition == "plain"
        else replace(call, reply="(1)")
        for call in plan(items, Protocol(prompts=1, persona="a Tulsan"))
    ]
    found = as_json(grade(items, Record(model="m", calls=calls), Settings()))
    assert [note for note in found["notes"] if "constant" in note] == [
        "Cross-group prompts: This model does no better than a constant on CKA."
    ]
