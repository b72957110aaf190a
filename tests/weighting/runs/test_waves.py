"""A run by wave on the site."""

from dataclasses import replace
from datetime import date

import pandas as pd

from surveys.models import Answer, Block
from tests.fixtures.instruments import add_people
from tests.fixtures.waves import add_wave, agreeing
from tests.governance.fixtures import finish
from weighting.runs.choices import Choices
from weighting.runs.tasks import weigh_study
from weighting.runs.wave_order import waves_in_order


def test_the_page_leads_with_real_changes_and_counts_the_answers_of_returners(
    study, staff, link, client
):
    first, later = add_people(link, 90), add_wave(study, "<Autumn>")
    add_people(later, 90, say=agreeing)
    returned = Block.objects.create(respondent=first[0], wave=later.wave, number=2)
    Answer.objects.filter(respondent=first[0], item__code="V1").update(block=returned)
    choices = replace(Choices.usual(study), by_wave=True, modelled=False)
    finish(weigh_study.start(study=study, by=staff.researcher, **vars(choices)))

    run = study.weighting_runs.get()
    changes = pd.read_csv(run.folder / "changes.csv").set_index("item_id")
    assert changes.loc["V1", ["from_n", "to_n", "to_wave"]].tolist() == [89, 90, "<Autumn>"]
    client.force_login(staff.researcher)
    page, real = client.get(run.get_absolute_url()).text, (changes["q"] < 0.05).sum()
    assert page.partition("<main")[2].count("<circle") == real > 0
    assert "to &lt;Autumn&gt;" in page
    assert "Left out: 1 answer that people gave in another wave" in page


def test_an_import_is_placed_by_its_fieldwork_and_a_pilots_people_move_no_wave(study, link):
    second, imported = add_wave(study, "Autumn"), add_wave(study, "Import: 2016")
    for each in (link, second, imported):
        add_people(each, 1)
    second.respondents.update(joined_on=date(2020, 1, 1))
    counts = {"people": 1, "simulated": 0, "answers": 1}
    study.answer_imports.create(link=imported, fielded_from="2016-04", **counts)
    assert waves_in_order(study) == ["Import: 2016", link.wave.name, "Autumn"]


def test_the_form_names_a_wave_with_too_few_newcomers(study, staff, link, client):
    first, later = add_people(link, 30), add_wave(study, "<Autumn>")
    add_people(later, 2)
    Block.objects.create(respondent=first[0], wave=later.wave, number=2)
    client.force_login(staff.researcher)
    page = client.get(f"/studies/{study.slug}/weighting/new/").text
    assert "Too small to compare: “<bdi>&lt;Autumn&gt;</bdi>”, with 2 people." in page
