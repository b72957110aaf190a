import pytest

from surveys.dashboard.tasks import refresh
from surveys.models import Wave
from surveys.sampling.models import PilotReading
from tests.surveys.sampling.conftest import add_people
from tests.surveys.sampling.test_planner_page import address

YOUNG, OLD = {"age": "Under 40"}, {"age": "40 or over"}


@pytest.fixture
def pilot(link):
    wave = link.study.waves.create(name="Pilot", is_pilot=True, state=Wave.State.OPEN)
    return wave.links.create(slug="pilot")


def reading(study):
    refresh(study)
    return PilotReading.objects.values_list("people", "seconds", "lost", "design_effect").first()


def test_one_click_puts_the_pilots_figures_in_the_plan(client, study, staff, link, pilot):
    add_people(pilot, [YOUNG] * 30 + [OLD] * 10, seconds=9, skipped=2)
    add_people(link, [OLD] * 10, seconds=30)
    # Kish: 0.25² / 0.75 + 0.75² / 0.25 = 2.33, and 1 + 1 / 40 of that is chance.
    assert reading(study) == (40, 9, 0.2, 2.3)
    client.force_login(staff.researcher)
    page = client.get(address(pilot=1, items=7), follow=True)
    design = page.context["found"].design
    assert (design.seconds, design.lost, design.design_effect, design.items) == (9, 0.2, 2.3, 7)
    assert "From the pilot" in page.text


def test_no_figure_moves_for_fewer_than_ten_people(study, pilot):
    add_people(pilot, [YOUNG] * 10 + [OLD] * 19, seconds=9)
    assert reading(study) is None
    add_people(pilot, [OLD], seconds=9)
    first = reading(study)
    assert first[:3] == (30, 9, 0)
    add_people(pilot, [YOUNG] * 9, seconds=40, skipped=5)
    excluded = pilot.wave.links.create(slug="junk", exclusion="Bots")
    add_people(excluded, [YOUNG] * 3)
    assert reading(study) == first
    add_people(pilot, [YOUNG], seconds=40, skipped=5)
    second = reading(study)
    assert second[:3] == (40, 17, 0.12)
    pilot.respondents.first().delete()
    assert reading(study) == second
