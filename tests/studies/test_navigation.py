"""Each person's places, where a page says that it is, and the counts of what waits."""

import re
from pathlib import Path

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.urls import reverse
from playwright.sync_api import expect

from items.bank.exchange import import_items
from studies import access, navigation
from studies.accounts import staff as staffing
from studies.models import Role
from tests.civiq.test_urls import routes
from tests.fixtures.site import DESKTOP, PHONE, assert_usable
from tests.fixtures.study import value_row, write_rows
from tests.scoring.runs.site import signed_in

ROOT = Path(__file__).parents[2]
STUDY = "/studies/harbour/"


def navigation_of(user, path=""):
    response = signed_in(user).get(STUDY + path)
    assert response.status_code == 200
    return navigation.navigation_for(response.wsgi_request)


def labels(links):
    return ", ".join(link.label for link in links)


def add_drafts(study, folder, numbers):
    rows = [value_row(f"V{number}", f"Boat {number} should sail.") for number in numbers]
    import_items(study=study, path=write_rows(folder / "items.csv", rows), by=None)


def test_each_role_has_only_its_own_places_in_the_order_of_the_work(staff):
    places = {role: labels(navigation_of(getattr(staff, role)).places) for role in Role.values}
    assert places == {
        "lead": "Home, Sources, Items, Review, Survey, Data, Score thresholds, Settings",
        "editor": "Home, Sources, Items, Review, Survey, Item analysis, Jobs",
        "expert": "Home, Sources, Items, Review, Preview the survey, Item analysis, Jobs",
        "field": "Home, Survey",
        "researcher": "Home, Sources, Items, Translations, Survey, Data, Scoring, Jobs",
        "governance": "Home, Item bank, Survey, Data, Scoring, Audit trail",
    }


def test_a_page_that_is_no_tab_says_where_it_is(staff):
    assert labels(navigation_of(staff.lead, "survey/strata/add/").trail) == "Survey, Strata"
    assert labels(navigation_of(staff.lead, f"staff/{staff.editor.pk}/").trail) == "Settings, Staff"
    assert labels(navigation_of(staff.lead).trail) == "Home"
    assert navigation_of(staff.lead, "search/").trail == []


def test_a_hidden_tab_is_listed_while_one_is_on_it_or_has_another_role_for_it(study, staff):
    def survey_tabs(path=""):
        return labels(navigation_of(staff.field, path).places[-1].tabs)

    assert "Strata" not in survey_tabs()
    assert "Strata" in survey_tabs("survey/strata/")
    staffing.set_roles(study=study, user=staff.field, roles=[Role.FIELD, Role.RESEARCHER], by=None)
    assert any("Strata" in labels(each.tabs) for each in navigation_of(staff.field).places)


def test_a_tab_has_the_rule_of_its_page():
    views = {route.replace("<slug:study>", "a"): view for route, view in routes()}
    for tab in navigation._tabs:
        assert views[reverse(tab.url_name, args=["a"])].rule.roles >= tab.rule.roles, tab.label


def test_a_tab_needs_a_known_section():
    with pytest.raises(ImproperlyConfigured, match="The tab Odd needs"):
        navigation.add_tab("Odd", "home", section="Design", rule=access.SEE_STUDY, order=1)


def test_counts_are_ones_own_and_cost_the_same_however_much_waits(
    study, staff, tmp_path, count_queries
):
    client = signed_in(staff.editor)
    add_drafts(study, tmp_path, range(2))
    few = count_queries(client.get, f"{STUDY}survey/languages/")
    add_drafts(study, tmp_path, range(2, 30))
    assert count_queries(client.get, f"{STUDY}survey/languages/") == few
    (review,) = (each for each in navigation_of(staff.editor).places if each.label == "Review")
    assert (review.count, review.tabs[0].label, review.tabs[0].count) == (30, "Queue", 30)
    assert navigation_of(staff.researcher).shown_count == ""


@pytest.mark.parametrize(("role", "most"), [("lead", 30), ("editor", 20)])
def test_the_counts_keep_to_a_budget_of_queries(staff, request, count_queries, role, most):
    client = signed_in(getattr(staff, role))
    with_counts = count_queries(client.get, f"{STUDY}jobs/")
    request.getfixturevalue("without_counts")
    assert 0 < with_counts - count_queries(client.get, f"{STUDY}jobs/") <= most


def test_every_path_that_the_manual_or_a_message_names_exists():
    paths = tuple(f"{tab.section} → {tab.label}" for tab in navigation._tabs)
    files = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("templates/**/*.*")]
    packages = (each.parent for each in ROOT.glob("*/apps.py"))
    files += [file for package in packages for file in package.rglob("*.py")]
    # A path starts at a capital word that no earlier arrow leads to, and may go on into the page.
    start = re.compile(r"(?<!→ )\b(?=([A-Z][a-z]+ → [A-Z].{0,40}))")
    named = {
        (file.name, path)
        for file in files
        for path in start.findall(" ".join(file.read_text("utf-8").split()))
    }
    assert len(named) > 30
    assert [each for each in sorted(named) if not each[1].startswith(paths)] == []


def test_a_phone_reaches_any_tab_in_two_taps_without_scripts(study, staff, open_as, new_page):
    page = open_as(staff.lead, STUDY, PHONE)
    page.get_by_role("button", name="Menu").click()
    assert_usable(page)
    page.keyboard.press("Escape")
    page.keyboard.press("/")
    expect(page.get_by_label("Find anything")).to_be_focused()

    plain = new_page(PHONE, java_script_enabled=False, storage_state=page.context.storage_state())
    plain.goto(page.url)
    plain.get_by_role("button", name="Menu").click()
    plain.get_by_role("navigation").get_by_role("link", name="Audit trail").click()
    expect(plain.locator(".trail")).to_have_text("Settings › Audit trail")
    expect(plain.get_by_role("navigation", name="Study")).to_be_hidden()


def test_a_wide_screen_gives_its_whole_height_to_the_page(study, staff, open_as):
    page = open_as(staff.lead, f"{STUDY}survey/strata/add/", DESKTOP)
    assert page.locator("main").bounding_box()["y"] == 0
    places = page.get_by_role("navigation", name="Study")
    expect(places.locator("[aria-current]")).to_have_text("Strata")
    expect(places.get_by_role("link", name="Topics", exact=True)).to_be_hidden()
    assert_usable(page)
