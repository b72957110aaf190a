"""The demo, as `civiq demo` serves it."""

import json
import re
from collections import Counter
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from civiq.demo import plan, recorded, releases, sample
from studies.errors import Refused
from studies.models import Role
from tabular.errors import InputError
from tests.civiq import public_pages, staff_pages
from tests.fixtures.site import DESKTOP, PHONE, assert_usable, serving
from tests.fixtures.study import read_rows
from tests.surveys.respondent.phone_steps import agree, pass_steps
from weighting.dataset import read_dataset

LOGIN = re.compile(r"(demo-\S+) +([0-9a-f]{16})$", re.MULTILINE)
NARROWEST_SIDEBAR = {"viewport": {"width": 960, "height": 800}}


@pytest.fixture(scope="module")
def demo_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("demo")


@pytest.fixture(scope="module")
def site(demo_folder):
    with serving(demo_folder, "demo") as url:
        yield url


@pytest.fixture
def logins(site, demo_folder):
    return dict(LOGIN.findall((demo_folder / "server.log").read_text()))


@pytest.fixture
def in_demo(civiq, site, demo_folder):
    return lambda *words: civiq(*words, CIVIQ_HOME=str(demo_folder / "home"))


def test_weighting_visibly_matters_and_all_output_is_marked(in_demo, tmp_path):
    in_demo("export", "--study", "demo", "--out", "tables")
    tables = [f"--{name}=tables/{name}.csv" for name in ("targets", "responses", "items")]
    assert in_demo("weigh", "tables/respondents.csv", *tables, "--out", "out").returncode == 0

    dataset = list(map(json.loads, (tmp_path / "out/dataset.jsonl").read_text().splitlines()))
    kinds = Counter(item["kind"] for item in dataset)
    assert kinds["value"] >= 60
    assert kinds["knowledge"] >= 40
    assert [kinds[name] for name in ("dilemma", "prompt", "story")] == [16, 4, 3]
    answered = Counter(row["item_id"][0] for row in read_rows(tmp_path / "tables/responses.csv"))
    assert answered["S"] > 1000, "simulated people accept the stories on offer"
    assert all(item["simulated"] and "Model-written" in item["provenance"] for item in dataset)
    answers = [row for row in read_rows(tmp_path / "tables/responses.csv") if not row["excluded"]]
    assert {row["simulated"] for row in answers} == {"true"}
    chosen = Counter((row["item_id"], int(row["option"])) for row in answers)
    moves = [
        max(abs(share - chosen[item["item_id"], k] / item["n"]) for k, share in shares)
        for item in dataset
        if item["kind"] in ("value", "knowledge", "dilemma")
        for shares in [enumerate(item["shares"], start=1)]
    ]
    assert sum(move > 0.05 for move in moves) > len(moves) / 3


def test_its_recordings_count_only_for_the_prompts_that_were_asked(site, demo_folder, tmp_path):
    items = read_dataset(max(demo_folder.glob("home/releases/**/dataset.jsonl")))
    (path,) = recorded.recordings()
    record = recorded.load(path, items)
    assert len(record.calls) == record.usage["calls"]
    assert recorded.load(recorded.keep(record, tmp_path), items) == record
    with pytest.raises(InputError, match="record it again"):
        recorded.load(path, [replace(items[0], text="Reworded."), *items[1:]])


def test_a_second_start_keeps_the_study_and_its_logins(in_demo, logins):
    again = in_demo("demo", "--no-serve")
    assert "Building" not in again.stderr
    assert dict(LOGIN.findall(again.stdout)) == logins
    assert len(set(logins.values())) == 9


def test_a_taken_port_is_named(in_demo, site):
    refused = in_demo("demo", "--port", site.rpartition(":")[2])
    assert refused.returncode == 1
    assert re.fullmatch(r"civiq demo: Cannot listen on .* in use.*\n", refused.stderr)


def test_a_real_study_takes_no_simulated_answers(link):
    with pytest.raises(Refused, match="real study"):
        sample.simulate(link=link)
    assert not link.study.respondents.exists()


def sign_in(page, site, username, password):
    page.goto(f"{site}/sign-in/")
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in").click()
    page.locator(".sidebar").wait_for(state="attached")


@pytest.mark.parametrize("role", Role.values)
def test_each_role_has_a_usable_home(site, logins, new_page, role):
    page = new_page(PHONE, color_scheme="dark")
    sign_in(page, site, f"demo-{role}", logins[f"demo-{role}"])
    assert page.locator("main .card").count() > 0
    assert_usable(page, besides=staff_pages.REPEATS)


@pytest.mark.parametrize(
    ("device", "scheme", "runs_scripts"),
    [
        (PHONE, "light", False),
        pytest.param(PHONE, "dark", True, marks=pytest.mark.slow),
        pytest.param(NARROWEST_SIDEBAR, "light", True, marks=pytest.mark.slow),
    ],
)
def test_every_staff_page_is_usable(site, in_demo, new_page, device, scheme, runs_scripts):
    prepared = in_demo("django", "shell", "-v0", "-c", staff_pages.PREPARE)
    assert prepared.returncode == 0, prepared.stderr
    password, *given = prepared.stdout.split()
    sign_in(page := new_page(device, color_scheme=scheme), site, "visitor", password)
    tabs = page.eval_on_selector_all(".sidebar nav a", "all => all.map(a => a.href)")
    if not runs_scripts:
        page.goto(f"{site}/password/")  # The search box's script would outlive its page.
    faults, without_page = [], set()
    given = [site + path for path in given]
    for route, outcome in staff_pages.walk(page, site, given, runs_scripts):
        if outcome == "page":
            try:
                assert_usable(page, besides=staff_pages.REPEATS)
            except AssertionError as fault:
                faults.append(str(fault))
            if route.startswith(staff_pages.STUDY):
                faults += staff_pages.faults_of_frame(page, is_tab=page.url in tabs)
        elif outcome not in (200, 405):  # A download and an action are no pages.
            without_page.add(route.removeprefix(staff_pages.STUDY))
    unexplained = without_page ^ (staff_pages.ONLY_LEAD_ON | staff_pages.FOLLOW_A_FORM)
    faults += [f"{route} must either show a page or be listed" for route in unexplained]
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize(
    ("device", "scheme", "language"),
    [(PHONE, "light", "en"), pytest.param(DESKTOP, "dark", "es", marks=pytest.mark.slow)],
)
def test_every_public_page_is_light_and_usable_and_the_first_screens_hold_results(
    site, new_page, device, scheme, language
):
    home, options = "/benchmarks/demo/", {"color_scheme": scheme, "locale": language}
    plain = new_page(device, java_script_enabled=False, **options)
    for path, parts in (
        ("", ("#findings .claim", "#findings svg")),
        ("leaderboard/", ("h1", "table.board tbody th", "table.board tbody td")),
    ):
        plain.goto(site + home + path)
        for part in parts:
            expect(plain.locator(part).first).to_be_in_viewport(ratio=0.99)

    def fetch(address):
        response = plain.request.get(site + address, headers={"Accept-Language": language})
        text = response.body().decode(errors="replace")
        return response.status, response.headers["content-type"], text

    visits = list(public_pages.crawl(fetch, home, kind_of=public_pages.kind_of_page))
    (page := new_page(device, **options)).goto(site + home)
    faults = public_pages.faults_of_use(page, new_page(device, **options), site, visits)
    assert not (faults := [*public_pages.faults_of_reach(visits), *faults]), "\n".join(faults)


def test_the_survey_is_usable_on_a_phone_in_another_language(site, new_page):
    phone = new_page(PHONE)
    phone.goto(f"{site}/join/demo/?language=es")
    agree(phone, assert_usable, ("Empecemos", "Acepto"))
    for _ in ("screener", "strata"):
        assert_usable(phone)
        pass_steps(phone, "Sí")
    assert phone.get_by_role("heading").inner_text() == "Ronda 1"


def test_its_release_has_modelled_figures_for_the_small_groups_that_were_approved(
    site, demo_folder
):
    items = read_dataset(max(demo_folder.glob("home/releases/**/dataset.jsonl")))
    values = [item for item in items if item.kind == "value"]
    everywhere = set.intersection(*({cell["level"] for cell in each.modelled} for each in values))
    assert {"LGBTQ+", "Transgender or non-binary", "Incarcerated in the past"} <= everywhere
    assert releases.UNDECIDED not in everywhere


def test_every_released_question_is_in_spanish_too(site, demo_folder):
    items = read_dataset(max(demo_folder.glob("home/releases/**/dataset.jsonl")))
    questions = [item for item in items if item.kind in ("value", "knowledge", "dilemma", "prompt")]
    assert len(questions) > 100
    assert [item.item_id for item in questions if not item.translations] == []


def test_its_weights_undo_the_oversample_of_its_plan(site, demo_folder):
    (path,) = demo_folder.glob("home/weighting/*/model_check.csv")
    levels = json.loads(path.with_name("groups.json").read_text())["levels"]
    (row,) = (each for each in levels if each["level"] == plan.OVERSAMPLED)
    assert row["sample"] > 0.11
    assert 100 * row["weighted"] == pytest.approx(plan.ASSUMED_PERCENT, abs=0.5)


def test_its_answers_give_the_model_something_to_find(site, demo_folder):
    (path,) = demo_folder.glob("home/weighting/*/model_check.csv")
    checks = {row["level"]: row for row in read_rows(path)}
    assert "the model removed" in checks["all"]["finding"]
    assert sum(row["differs"] == "true" for row in checks.values()) >= 6
