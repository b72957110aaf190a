"""A run on the site uses the design of its draws and imports, and offers the command's choices."""

from importlib import import_module
from uuid import uuid4

import pandas as pd
import pytest
from django.apps import apps

from studies.jobs import worker
from surveys.export.tables import study_tables
from surveys.sampling.models import Draw
from tests.civiq.api.callers import Script
from tests.surveys.sampling.conftest import add_people
from tests.weighting.runs.test_pages import WEIGHTING, set_up, weigh
from weighting.runs.membership import weights_in

AGES = [{"age": "Under 40"}, {"age": "40 or over"}]


def add_sample(wave, slug, **fields):
    """Add a link, and a person for each value of the `fields`."""
    link = wave.links.create(slug=slug)
    add_people(link, AGES * 2)
    for place, person in enumerate(link.respondents.order_by("demographics", "pk")):
        link.respondents.filter(pk=person.pk).update(**{n: own[place] for n, own in fields.items()})


@pytest.fixture
def samples(link):
    add_sample(link.wave, "drawn", probability=[0.1, 0.3] * 2, design_stratum=[1, 2] * 2)
    add_sample(link.wave, "file", base_weight=[500, 100, 100, 100], design_cluster=[1, 2, 2, 3])
    add_sample(link.wave, "other", base_weight=[0.1, 0.1, 0.1, 0.2], design_stratum=[1] * 4)


def test_the_usual_run_takes_strata_clusters_and_base_weights_from_each_sample(
    client, study, staff, samples
):
    people = study_tables(study)["respondents"]
    assert people.groupby("link")["base_weight"].agg(sorted).to_dict() == {
        "drawn": pytest.approx([0.5, 0.5, 1.5, 1.5]),
        "file": pytest.approx([0.5, 0.5, 0.5, 2.5]),
        "other": pytest.approx([0.8, 0.8, 0.8, 1.6]),
    }
    assert set(people["stratum"]) == {"drawn 1", "drawn 2", "other 1", ""}
    page, run = weigh(client, staff).text, study.weighting_runs.get()
    counts = ("shared_clusters", "unclustered", "strata", "degrees_of_freedom")
    assert [run.summary[name] for name in counts] == [1, 10, 4, 7]
    assert "<dt>Clusters</dt><dd>1</dd>" in page
    assert f"intervals</dt><dd>about {run.summary['interval_degrees_of_freedom']}<" in page
    stored = pd.read_csv(run.folder / "design.csv", encoding="utf-8-sig")
    assert stored["base_weight"].tolist() == pytest.approx(people["base_weight"].tolist())
    assert stored[["cluster", "stratum"]].nunique().tolist() == [11, 4]


def test_existing_weights_can_be_trimmed_and_people_grouped_by_an_item(
    client, study, staff, samples
):
    code = study.items.filter(kind="value").first().code
    assert "has the code &#x27;nope&#x27;" in set_up(client, staff, by_items=f"{code} nope").text
    set_up(client, staff, method="existing", trim=2, by_items=code.lower())
    run = study.weighting_runs.get()
    assert (run.summary["margins"], run.chosen.by_items) == ([], [code])
    assert weights_in(run.folder).nlargest(2).tolist() == pytest.approx([2, 1.6 * 10 / 9.5])
    assert code in (run.folder / "subgroups.csv").read_text()
    assert code not in (run.folder / "groups.json").read_text()
    page = client.get(run.get_absolute_url()).text
    assert all(part in page for part in ("holds 1 respondent at the cap", "means.csv"))


def test_the_api_takes_the_same_choices_and_reads_runs_that_lack_them(study, staff, samples):
    script, code = Script(staff.researcher), study.items.filter(kind="value").first().code
    assert "over 1" in str(script.call("weighting-runs/", {"nonce": "a", "trim": 0.5}, 400))
    asked = {"trim": 2, "by_items": [code], "by_stratum": False, "modelled": False}
    script.call("weighting-runs/", {"nonce": "b", **asked}, 202)
    worker.run_next()
    found = script.call("weighting-runs/1/")
    assert found["choices"].items() >= asked.items()
    assert (found["trimming"]["cap"], found["max_weight"]) == (2, 2)
    assert (found["strata"], found["clusters"], found["unclustered"]) == (None, 11, 10)
    run = study.weighting_runs.get()
    for name in ("trimming", "strata", "degrees_of_freedom"):
        del run.summary[name]
    run.save()
    assert script.call("weighting-runs/1/")["trimming"] is None


def test_an_earlier_draws_strata_are_told_apart_by_their_probabilities(link):
    strata = [{"people": people, "drawn": 10} for people in (30, 70, 30)]
    Draw.objects.create(link=link, nonce=uuid4(), seed=1, id_columns=[], columns=[], strata=strata)
    for key, stratum in enumerate(strata):
        link.tickets.create(pk=key, probability=10 / stratum["people"])
    import_module("surveys.migrations.0013_drawn_strata").number_strata(apps, None)
    assert [ticket.design_stratum for ticket in link.tickets.order_by("pk")] == [1, 2, 1]


def test_waves_are_offered_once_there_are_two(client, study, staff, link):
    client.force_login(staff.researcher)
    assert "by_wave" not in client.get(f"{WEIGHTING}new/").text
    add_sample(link.wave, "first")
    add_sample(study.waves.create(name="Autumn", state="open"), "second")
    assert "by_wave" in client.get(f"{WEIGHTING}new/").text
    set_up(client, staff, by_wave="on")
    changes = pd.read_csv(study.weighting_runs.get().folder / "waves.csv", encoding="utf-8-sig")
    assert changes["wave"].unique().tolist() == [link.wave.name, "Autumn"]


def test_a_demographic_called_stratum_is_not_taken_for_the_design(client, study, staff, samples):
    study.strata.create(name="stratum", question="Which stratum is your home in?", position=9)
    assert {"stratum", "stratum_of_sample"} <= set(study_tables(study)["respondents"])
    weigh(client, staff)
    assert study.weighting_runs.get().summary["strata"] == 4
