import random

import pytest

from benchmarks.survey import coverage
from surveys.assignment import provisional_weights, raking, recount
from surveys.models import Answer, Block, Level
from tests.fixtures.study import write_rows
from weighting.pipeline import Inputs, Options, weigh_files

YOUNG, OLD = {"age": "Under 40"}, {"age": "40 or over"}


@pytest.fixture(autouse=True)
def fresh_worker(monkeypatch):
    monkeypatch.setattr(provisional_weights, "_last", {})
    monkeypatch.setattr(provisional_weights, "BLOCKS_AT_ONCE", 2)


def weights():
    provisional_weights.reweigh_where_due(pause=0)
    return sorted(Block.objects.values_list("weight", flat=True))


def sums(study):
    rows = study.tallies.order_by("pk").values_list("weights", "squares", "size")
    return [number for row in rows for number in row]


@pytest.mark.parametrize("seed", range(3))
def test_raking_gives_the_weights_of_civiq_weigh(tmp_path, seed):
    rng = random.Random(seed)
    targets = {"a": {"x": 0.2, "y": 0.8}, "b": {"x": 0.5, "y": 0.3, "z": 0.2}}
    people = [{"a": rng.choice(["x", "y", "z", ""])} for _ in range(200)]
    people = [p | {"b": p["a"] if rng.random() < 0.5 else rng.choice("xyz")} for p in people]
    base = [rng.uniform(0.5, 3) for _ in people]
    rows = [{"respondent_id": n, "base_weight": base[n], **p} for n, p in enumerate(people)]
    stated = [(name, *pair) for name in targets for pair in targets[name].items()]
    stated = [{"variable": v, "level": k, "target": t} for v, k, t in [*stated, ("a", "z", "keep")]]
    files = Inputs(write_rows(tmp_path / "r.csv", rows), write_rows(tmp_path / "t.csv", stated))
    final = weigh_files(files, Options()).weights
    assert raking.rake(people, base, targets) == pytest.approx(final, rel=1e-3)


def test_raking_copes_with_empty_levels_and_targets_that_contradict_each_other():
    halves = {"x": 0.5, "y": 0.5}
    assert raking.rake([{"a": "x"}, {}], [1, 1], {"a": halves, "b": halves}) == [1, 1]
    people = [{"a": "x", "b": "x"}, {"a": "y", "b": "y"}]
    found = raking.rake(people, [1, 1], {"a": halves, "b": {"x": 0.9, "y": 0.1}})
    assert found == pytest.approx([1.8, 0.2])


def test_blocks_finished_or_in_hand_get_raked_weights_and_the_tallies_follow(study, new_phone):
    phones = [new_phone(**each) for each in (YOUNG, YOUNG, YOUNG, OLD)]
    phones[0].finish(q1=1, q2=2)
    phones[3].save(q1=1)
    assert weights() == [0.33, 0.33, 0.33, 3]
    phones[3].finish()
    running = sums(study)
    recount.recount_tallies(study)
    assert running == pytest.approx(sums(study), abs=1e-9)
    Answer.objects.filter(status="answered").update(value=3)
    provisional_weights.reweigh(study.pk)
    assert weights() == [0.33, 0.33, 0.33, 3]


def test_an_excluded_links_answers_leave_the_tallies_and_can_come_back(study, link, new_phone):
    phone = new_phone(**OLD)
    phone.finish(q1=1)
    assert weights() == [1]
    link.wave.links.update(exclusion="One person, many times")
    assert weights() == [0]
    phone.another_block()
    assert not any(sums(study))
    link.wave.links.update(exclusion="")
    assert weights() == [1, 1]
    assert sum(study.tallies.values_list("size", flat=True)) == pytest.approx(3)


def test_pilot_blocks_keep_counting_for_nothing(study, link, new_phone):
    study.waves.update(is_pilot=True)
    phone = new_phone(**OLD)
    phone.finish(q1=1)
    phone.home = (
        study.waves.create(name="2", state="open").links.create(slug="b").get_absolute_url()
    )
    phone.another_block()
    assert weights() == [0, 1]


def test_a_study_is_reweighed_only_once_its_sample_or_targets_have_moved(new_phone):
    new_phone(**YOUNG)
    new_phone(**OLD)
    assert weights() == [0.5, 1.5]
    Block.objects.update(weight=7)
    assert weights() == [7, 7]
    Level.objects.exclude(target=None).update(target=0.5)
    assert weights() == [1, 1]
    new_phone(**OLD)
    assert weights() == [0.75, 0.75, 1.5]


@pytest.mark.sweep
def test_every_item_is_covered_with_far_fewer_answers_than_at_random(db):
    found = coverage.simulate(items=100, size=30, seed=0)
    assert found.least_size >= 30
    assert found.saving >= 0.15
    assert found.civiq < found.fewest_first


def test_a_long_reweighing_gives_way_to_a_job_and_goes_on_afterwards(new_phone, monkeypatch):
    for each in (YOUNG, YOUNG, YOUNG, OLD):
        new_phone(**each)
    Block.objects.update(weight=7)
    monkeypatch.setattr(provisional_weights, "TURN_SECONDS", 0)
    monkeypatch.setattr(provisional_weights.jobs, "others_wait", lambda: True)
    assert weights().count(7) == 2
    assert weights() == [0.33, 0.33, 0.33, 3]
