"""The leaderboard's view by group."""

import csv
import io
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from django.db import connections

from governance.releases import decisions
from scoring.leaderboard import services
from scoring.runs.models import Run, dataset_of
from scoring.runs.services import rescore
from tests.fixtures.site import PHONE, assert_usable
from tests.llms.faulty_server import chat
from tests.scoring.runs.site import BOARD, items_in, signed_in, work
from tests.scoring.stats.test_groups import dataset, direct, modelled
from weighting.dataset import read_dataset, write_dataset

GROUPS = f"{BOARD}1/groups/"
ODD = "=<i>Fishers & their families, who have lived on the harbour for generations</i>"


@pytest.fixture
def runs(transactional_db, release, staff, start, server):
    """Two published runs on a release whose groups' gaps are known. Only the first agrees."""
    work()
    cells = (modelled("age", "Young", -0.06), modelled(ODD, ODD, 0.01, 120, 0.02))
    items = dataset(*cells, count=20, subgroups=(direct("Old", 0.02),), persona="a harbour adult")
    rare = dataset(count=4, subgroups=(direct("Rare", 0.1),), persona="a harbour adult")
    items += [replace(item, item_id=f"r{item.item_id}") for item in rare]
    write_dataset(items, dataset_of(release))
    # In a thread of their own, since a browser's event loop may be running in this one.
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(start).result()
        server.respond = lambda *_: chat("Disagree")
        second = pool.submit(start).result()
        pool.submit(connections.close_all)
    Run.objects.filter(pk=second.pk).update(model="<b>other</b>")
    second.refresh_from_db()
    for run in (first, second):
        services.publish(run=run, by=staff.governance)
    return first, second


def test_it_shows_each_models_groups_and_each_groups_models(
    client, release, staff, runs, count_queries
):
    board = client.get(BOARD).text
    assert GROUPS in board
    assert board.count("No AI model made the figure") == 1
    page = client.get(GROUPS).text
    assert "Modelled figures point to “Age: Young”, 6.0 points below everyone" in page
    assert "A clear miss" not in page
    assert count_queries(client.get, GROUPS) <= 8
    alone = client.get(GROUPS, {"model": runs[1].number}).context["matrix"]["models"]
    assert [each["run"] for each in alone] == [runs[1]]
    one = client.get(GROUPS, {"group": ODD, "prompts": "cross_group"})
    assert [(row["run"].model, row["figure"]) for row in one.context["group"]["rows"]] == [
        ("m", "61%"),
        ("<b>other</b>", "29%"),
    ]
    assert "no figures for that group" in client.get(GROUPS, {"group": "age: Rare"}).text

    front = client.get("/benchmarks/harbour/").text
    assert "m is 30.0 points ahead of &lt;b&gt;other&lt;/b&gt;" in front
    assert "not on this leaderboard" in client.get(f"{BOARD}1/compare/?a=99&b=x").text

    table = client.get(f"{BOARD}1/groups.csv").text
    rows = list(csv.DictReader(io.StringIO(table)))
    assert len(rows) == len(client.get(f"{BOARD}1/leaderboard.json").json()["groups"]) == 12
    assert [(row["level"], row["modelled"].lower(), row["verdict"]) for row in rows[:3]] == [
        ("Young", "true", "worse"),
        ("Old", "false", "unclear"),
        (f"'{ODD}", "true", "unclear"),
    ]
    staff_page = signed_in(staff.researcher).get(runs[0].get_absolute_url()).text
    assert "It misses most: age Young" in staff_page
    # A group's score on so few items would tell its answers to them.
    assert "Rare" not in page + table + staff_page
    assert not items_in(page + table)
    assert not any(tag in page + one.text + front for tag in ("<b>other", "<i>"))

    services.take_down(run=runs[1], by=staff.governance)
    assert "other" not in client.get(f"{BOARD}1/groups.csv").text
    decisions.withdraw(release=release, reason="A leak.", by=staff.governance)
    assert {client.get(url).status_code for url in (GROUPS, f"{BOARD}1/groups.csv")} == {410}


def test_a_run_that_was_stored_without_groups_opens_and_can_be_scored_again(
    client, release, staff, start
):
    assert "No model is published" in client.get(GROUPS).text
    services.publish(run=(run := start()), by=staff.governance)
    del run.summary["groups"]
    run.save(update_fields=["summary"])
    assert "scores them again: m." in client.get(GROUPS).text
    assert client.get(f"{BOARD}1/leaderboard.json").json()["groups"] == []
    assert signed_in(staff.researcher).get(run.get_absolute_url()).status_code == 200
    rescore(run=run, by=staff.researcher)
    work()
    items = read_dataset(dataset_of(release))
    released = {cell["level"] for item in items for cell in (*item.subgroups, *item.modelled)}
    shown = {row["level"] for row in client.get(f"{BOARD}1/leaderboard.json").json()["groups"]}
    assert shown == released - {"all"} != set()


def test_every_page_and_file_marks_a_release_of_modelled_shares(client, release, staff, start):
    services.publish(run=(run := start()), by=staff.governance)
    pages = [BOARD, GROUPS, f"{BOARD}1/uploads/", run.get_absolute_url()]
    reader = signed_in(staff.researcher)
    assert not any("Modelled shares</span>" in reader.get(url).text for url in pages)
    release.card["ground_truth"] = "modelled"
    type(release).objects.filter(pk=release.pk).update(card=release.card)
    assert all("Modelled shares</span>" in reader.get(url).text for url in pages)
    assert client.get(f"{BOARD}1/leaderboard.json").json()["ground_truth"] == "modelled"
    for name in ("leaderboard", "groups"):
        rows = csv.DictReader(io.StringIO(client.get(f"{BOARD}1/{name}.csv").text))
        assert {row["ground_truth"] for row in rows} == {"modelled"}


def test_it_reads_on_a_phone_with_no_script(runs, live_server, new_page):
    page = new_page(PHONE)
    page.goto(live_server.url + BOARD)
    result = page.locator("tr:not(.baseline) .lead b").first.bounding_box()
    assert (result["x"] + result["width"] < 390, result["y"] + result["height"] < 664) == (
        True,
    ) * 2
    assert_usable(page)
    page.get_by_role("link", name="Compare two", exact=True).click()
    page.get_by_label("First model").select_option("<b>other</b>")
    page.get_by_role("button", name="Compare").click()
    page.get_by_text("That is the same model twice").wait_for()
    page.get_by_role("heading", name="m is closer to the community than <b>other</b>.").wait_for()
    assert_usable(page)
    page.get_by_role("link", name="By group").click()
    assert not page.locator("script").count()
    assert_usable(page)
    page.get_by_role("link", name="Young").first.click()
    page.get_by_role("heading", name="age: Young").wait_for()
    page.get_by_label("Group", exact=True).select_option(ODD)
    page.get_by_role("button", name="Show").click()
    page.get_by_role("heading", name=ODD).wait_for()
    assert_usable(page)
    page.get_by_role("link", name="m", exact=True).click()
    page.get_by_role("link", name="See all models").wait_for()
    page.get_by_role("link", name="m", exact=True).click()
    page.get_by_role("heading", name="How it does for each group").wait_for()
    assert_usable(page)
