"""One item's whole way, in a real browser against the real server and its worker."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.fixtures.site import PHONE
from tests.fixtures.study import PRESET, value_row, write_rows
from tests.surveys.respondent.phone_steps import join, thanked

PASSWORD = "a long harbour password"
STATEMENT = "The <b>harbour</b> should open on Sundays."


def welcome(page, url):
    page.goto(url)
    page.get_by_label("New password", exact=True).fill(PASSWORD)
    page.get_by_label("New password confirmation").fill(PASSWORD)
    page.get_by_role("button", name="Save and sign in").click()
    return page


def go(page, *names):
    for name in names:  # A count may follow the name.
        page.get_by_role("navigation").get_by_role(
            "link", name=re.compile(f"^{name}")
        ).first.click()


def hire(lead, new_page, username, role):
    go(lead, "Settings", "Staff")
    lead.get_by_label("Username").fill(username)
    lead.get_by_label(role, exact=True).check()
    lead.get_by_role("button", name="Add to the study").click()
    return welcome(new_page(), lead.locator("code", has_text="/welcome/").inner_text())


def answer(phone, url, age, option):
    phone.goto(url)
    join(phone, age=age)
    phone.get_by_role("group", name=STATEMENT).get_by_label(option, exact=True).tap()
    if (clearly := phone.locator("[name=c1][value=clearly]")).count():
        clearly.tap()
    thanked(phone)


def test_an_item_goes_from_import_to_a_scored_dataset(civiq, serve, new_page, tmp_path):
    created = civiq("study", "create", "harbour", "--lead", "ada", "--preset", PRESET, afresh=True)
    site = serve()
    lead = welcome(new_page(), site + re.search(r"/welcome/\S+", created.stdout)[0])
    first, second = (hire(lead, new_page, name, "Editor") for name in ("ben", "cam"))
    researcher = hire(lead, new_page, "dee", "Researcher")

    first.get_by_role("link", name="Import a table").click()
    table = write_rows(tmp_path / "items.csv", [value_row("V1", STATEMENT)])
    first.get_by_label("Table").set_input_files(table)
    first.get_by_role("button", name="Import").click()
    for editor, outcome in ((first, "V1: approved once."), (second, "V1: approved.")):
        go(editor, "Review")
        expect(editor.locator(".wording", has_text=STATEMENT)).to_be_visible()
        editor.locator("[data-ready]").get_by_role("button", name="Approve A").click()
        expect(editor.get_by_text(outcome)).to_be_visible()

    go(lead, "Survey", "Consent and ethics")
    lead.get_by_label("Ethics board").fill("Harbour board")
    lead.get_by_label("Its reference number").fill("7")
    lead.get_by_label("Approved on").fill("2020-01-01")
    lead.get_by_role("button", name="Record it").click()
    go(lead, "Survey", "Waves and links")
    lead.get_by_role("button", name="Open").click()
    answer(new_page(PHONE), f"{site}/join/harbour/", "Under 40", "Disagree")
    answer(new_page(PHONE), f"{site}/join/harbour/", "40 or over", "Agree")

    go(researcher, "Data", "Weighting")
    researcher.get_by_role("button", name="Weigh the answers").click()
    with researcher.expect_download(timeout=60_000) as download:
        researcher.get_by_role("link", name="dataset.jsonl").click(timeout=60_000)
    download.value.save_as(tmp_path / "dataset.jsonl")
    write_rows(tmp_path / "replies.csv", [{"item_id": "V1", "reply": "I agree."}])
    scored = civiq("score", "dataset.jsonl", "--predictions", "replies.csv", "--json")
    # Half of the sample agreed, but that half stands for three quarters of the town.
    assert json.loads(scored.stdout)["sva"]["value"] == pytest.approx(0.75)

    civiq("export", "--study", "harbour", "--out", "tables", afresh=True)
    tables = [f"--{name}=tables/{name}.csv" for name in ("targets", "responses", "items")]
    civiq("weigh", "tables/respondents.csv", *tables, "--by", "age", "--modelled", "--out", "out")
    by_command = (tmp_path / "out" / "dataset.jsonl").read_text()
    assert by_command == (tmp_path / "dataset.jsonl").read_text()
