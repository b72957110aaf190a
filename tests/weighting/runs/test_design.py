"""A run on the site uses the design of its draws and imports, and offers the command's choices."""

import pandas as pd
import pytest

from surveys.export.tables import study_tables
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
    assert "Degrees of freedom" in weigh(client, staff).text
    run = study.weighting_runs.get()
    assert [run.summary[name] for name in ("clusters", "strata", "degrees_of_freedom")] == [
        11,
        4,
        7,
    ]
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
