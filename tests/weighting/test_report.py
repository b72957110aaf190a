import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.fixtures.site import assert_usable
from tests.weighting.files import RESPONDENTS, RESPONSES, weigh, with_column
from weighting import weigh as weigh_frames
from weighting.report.page import render_report
from weighting.run_options import Options


def excluding_c(**more):
    return {
        "respondents": with_column(RESPONDENTS, "excluded", ["", "", "speeding", *[""] * 5])
    } | more


def test_the_report_says_how_much_the_exclusions_moved_each_item(tmp_path):
    run = weigh(tmp_path, **excluding_c())
    # Without c, the man has 1.75 of 2.45; with her, 2 of 3⅓.
    assert run.moved_by_exclusions()[0] == pytest.approx(1.75 / 2.45 - 0.6)
    assert "11.4 points" in render_report(run)
    assert any("moved the shares of 1 item" in warning for warning in run.warnings)


def test_an_excluded_row_that_cannot_be_weighed_stops_nothing(tmp_path):
    run = weigh(tmp_path, **excluding_c(responses=RESPONSES + "c,k1,nonsense\n"))
    assert run.moved_by_exclusions() is None
    assert "is unknown, since" in render_report(run)


def test_kornat_is_shown_beside_raking(tmp_path):
    report = render_report(weigh(tmp_path, Options(method="kornat")))
    assert report.count("<th>Raked") == 3


def test_a_long_report_draws_one_page_and_finds_any_item(tmp_path, new_page):
    people = pd.DataFrame({"respondent_id": range(80), "sex": ["m", "f"] * 40})
    items = pd.DataFrame(
        {"item_id": [f"q{n}" for n in range(300)], "topic": ["Work", "A & B"] * 150}
    )
    items = items.assign(text="Statement " + items["item_id"], option_1="No", option_2="Yes")
    items.loc[277, "text"] = "Rent's </noscript><img src=x> high"
    given = pd.DataFrame(1, people.index, items["item_id"]).assign(q277=[1, 2] * 40)
    given = pd.concat([people["respondent_id"], given], axis=1)
    weigh_frames(people, {"sex": {"m": 0.4, "f": 0.6}}, given, items, by="sex").save(tmp_path)
    page = new_page()
    page.goto((tmp_path / "report.html").as_uri())
    shown = page.locator("#list article")
    expect(shown).to_have_count(50)
    page.get_by_role("button", name="Next").first.click()
    expect(shown.first).to_contain_text("Statement q50")
    page.get_by_label("Order").select_option("Clearest difference between groups")
    expect(shown.first).to_contain_text("</noscript><img src=x>")
    page.get_by_label("Topic").select_option("A & B")
    page.get_by_label("Search").fill("RENT'S high")
    expect(shown).to_have_count(1)
    assert_usable(page)
    page.get_by_label("Search").fill("nothing")
    page.get_by_role("link", name="Rent's").first.click()
    expect(page.locator("#item-278")).to_be_in_viewport()
    assert page.locator("img").count() == 0


def test_the_headline_error_is_an_items_and_subgroups_name_the_options_they_sum():
    people = pd.DataFrame({"respondent_id": range(400), "sex": ["m", "f"] * 200})
    given = people.head(100).assign(q=[1, 2, 3, 4] * 25)
    labels = {
        f"option_{n}": text for n, text in enumerate(["Never", "Seldom", "Often", "Always"], 1)
    }
    items = pd.DataFrame([{"item_id": "q", "text": "I vote.", **labels}])
    run = weigh_frames(people, {"sex": {"m": 0.5, "f": 0.5}}, given, items, by="sex")
    report = render_report(run._run)
    assert "<dd>±9.8</dd>" in report
    assert "Often or Always" in report
