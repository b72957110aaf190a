import random
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from surveys.assignment import provisional_weights
from surveys.assignment.places import Sample
from surveys.export.services import export_study
from surveys.models import Level, Respondent
from surveys.sampling.models import AdoptedPlan
from surveys.sampling.population import OTHERS, shares_of
from tests.fixtures.study import read_rows
from tests.surveys.sampling.conftest import SURVEY, add_people
from tests.surveys.sampling.test_planner_page import address
from weighting.pipeline import Inputs, Options, weigh_files
from weighting.runs.choices import Choices

TWOFOLD = ("Fishing", {"factor": 2, "share": 12})
# 12% at twice the rate is 24 in 112.
TRADES = ["Fishing"] * 24 + ["Farming"] * 22 + ["Other"] * 66


@pytest.fixture(autouse=True)
def _three_trades(client, study, staff):
    study.strata.get(name="trade").levels.create(label="Farming", position=2)
    client.force_login(staff.researcher)


def recruit(link):
    rng = random.Random(0)
    ages = ("Under 40", "40 or over")
    add_people(link, [{"trade": trade, "age": rng.choice(ages)} for trade in TRADES])


def assumed():
    return dict(Level.objects.exclude(assumed_share=None).values_list("label", "assumed_share"))


def test_a_default_run_brings_a_twofold_oversample_back_to_12_percent(client, link, tmp_path):
    client.post(address(TWOFOLD))
    recruit(link)
    folder = tmp_path / "export"
    export_study(study=link.study, folder=folder, by=None)
    files = [folder / f"{name}.csv" for name in ("respondents", "targets", "responses", "items")]
    run = weigh_files(Inputs(*files), Choices.usual(link.study).options())
    trade = run.respondents.table.column("trade").to_numpy()
    shares = {name: run.weights[trade == name].sum() / len(TRADES) for name in set(TRADES)}
    assert shares["Fishing"] == pytest.approx(0.12, abs=1e-6)
    # No share was made up for the other trades, which stay near 22 and 66 in 100.
    assert shares["Farming"] == pytest.approx(0.22, abs=0.03)
    assert any("'Fishing'" in each and "is assumed" in each for each in run.warnings)
    marks = {row["level"]: row["assumed"] for row in read_rows(files[1])}
    assert marks == {"Under 40": "false", "40 or over": "false", "Fishing": "true", OTHERS: "true"}
    assert [set(margin.assumed) for margin in run.margins] == [set(), {"Fishing", OTHERS}]
    without = weigh_files(Inputs(*files[:2]), Options(margins=["age"]))
    assert any("trade has assumed targets" in each for each in without.warnings)
    assert "Assumed targets" in client.get(f"{SURVEY}strata/").text


def test_provisional_weights_undo_it_too(client, link):
    client.post(address(TWOFOLD))
    recruit(link)
    weights = provisional_weights.raked(link.study.pk)
    fishing = [
        each.pk for each in Respondent.objects.all() if "Fishing" in each.demographics.values()
    ]
    assert sum(map(weights.get, fishing)) / sum(weights.values()) == pytest.approx(0.12, abs=0.01)
    for label in set(TRADES):
        Level.objects.filter(label=label).update(taken=1000 * TRADES.count(label))
    found = [Sample.of(link.study.pk).weight({"trade": label}) for label in sorted(set(TRADES))]
    assert found == pytest.approx([1.12, 0.56, 1.12], abs=0.001)


def test_a_later_plan_drops_an_assumed_share_only_while_nobody_has_come(client, link):
    client.post(address(TWOFOLD))
    client.post(address())
    assert assumed() == {}
    client.post(address(TWOFOLD))
    recruit(link)
    client.post(address())
    assert assumed() == {"Fishing": 0.12}


def test_a_guess_becomes_neither_target_nor_quota(client):
    fishing = Level.objects.get(label="Fishing")
    client.post(address(**{f"guess-level{fishing.pk}": 5}))
    fishing.refresh_from_db()
    assert AdoptedPlan.objects.exists()
    assert (fishing.assumed_share, fishing.quota) == (None, None)


@pytest.mark.parametrize(("factor", "kept"), [("2", {"Fishing": 0.12}), ("1", {})])
def test_an_upgrade_keeps_the_shares_of_an_adopted_oversample(client, study, factor, kept):
    row = {"g3-level": str(Level.objects.get(label="Fishing").pk), "g3-factor": factor}
    entered = {"bound": "5", "confidence": "95", "design_effect": "1", "items": "10", "lost": "0"}
    entered |= row | {"answers_each": "5", "g3-share": "12", "g4-level": "999999"}
    plan = AdoptedPlan.objects.create(study=study, entered=entered, quotas=[], respondents=1)
    migration = import_module("surveys.migrations.0005_assumed_shares_and_pilot")
    migration.keep_assumed_shares(apps, SimpleNamespace(connection=connection))
    assert assumed() == kept
    del plan.entered["g4-level"]  # of a level that was removed since
    plan.save()
    assert client.get(f"{SURVEY}planner/").context["found"].value.effective == 385


@pytest.mark.parametrize(
    ("levels", "shares"),
    [
        ([(None, None), (None, None)], {}),
        ([(None, 0.12), (None, None)], {"a": 0.12, "b": 0.88}),
        ([(0.25, None), (0.75, None), (None, 0.2), (None, None)], {"a": 0.2, "b": 0.6, "c": 0.2}),
        ([(0.3, 0.12), (0.7, None)], {"a": 0.3, "b": 0.7}),
        ([(None, 0.1), (None, 0.3)], {"a": 0.25, "b": 0.75}),
    ],
)
def test_targets_and_assumed_shares_make_one_whole(levels, shares):
    rows = zip("abcd", levels, strict=False)
    given = [SimpleNamespace(label=name, target=t, assumed_share=a) for name, (t, a) in rows]
    assert shares_of(given) == pytest.approx(shares)
