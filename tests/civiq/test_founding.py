"""From an empty site to a study, in the browser."""

import re
from argparse import Namespace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from playwright.sync_api import expect

from civiq import presets
from civiq.commands import admin
from civiq.first_run import first_administrator
from studies.accounts import staff as staffing
from studies.models import Role, Study, User
from tabular.errors import InputError
from tests.civiq.test_urls import routes
from tests.fixtures.site import PHONE, assert_usable
from tests.fixtures.study import PRESET
from tests.scoring.runs.site import signed_in

PASSWORD = "three herring boats"
BLANK = {
    "name": "Tal",
    "slug": "Tal",
    "community": "Leute im Tal",
    "persona": "someone in the valley",
    "language": "de",
    "time_zone": "Europe/Berlin",
    "screener": "Leben Sie im Tal?",
}


def test_the_link_works_once_and_only_with_its_token(db, client):
    chosen = {"username": "ada", "password": PASSWORD, "again": PASSWORD}
    assert client.post("/set-up/guess/", chosen).status_code == 404
    path = first_administrator.path()
    assert "too short" in client.post(path, chosen | {"password": "a", "again": "a"}).text
    assert client.post(path, chosen).url == "/new-study/"
    assert client.post(path, chosen | {"username": "eve"}).url == "/sign-in/"
    assert list(User.objects.values_list("username", "is_superuser")) == [("ada", True)]


def test_only_an_administrator_starts_a_study_and_a_preset_file_is_checked(staff):
    def start(user, content):
        file = SimpleUploadedFile("mine.toml", content)
        sent = {"preset": 1, "preset-source": "own", "preset-slug": "quay", "preset-file": file}
        return signed_in(user).post("/new-study/", sent)

    administrator = staffing.add_administrator(username="ada")
    assert start(staff.lead, PRESET.read_bytes()).status_code == 403
    assert "mine.toml is not a TOML file" in start(administrator, b"a = " + b"[" * 9000).text
    assert start(administrator, PRESET.read_bytes()).url == "/studies/quay/"
    assert "The name quay is taken" in start(administrator, PRESET.read_bytes()).text
    assert Study.objects.get(slug="quay").strata.count() == 2


def test_every_page_of_a_blank_study_opens(db, request):
    client = signed_in(user := staffing.add_administrator(username="ada"))
    client.post("/new-study/", {"blank": 1} | {f"blank-{k}": v for k, v in BLANK.items()})
    study, home = Study.objects.get(), client.get("/studies/tal/").text
    assert "0 of 18 done" in home
    assert "Translate the survey" in home
    assert study.survey.screener == ["Leben Sie im Tal?"]
    assert set(study.audit_trail.values_list("who", flat=True)) == {"ada"}
    staffing.set_roles(study=study, user=user, roles=Role, by=None)
    Study.objects.update(other_languages=["en"])
    request.getfixturevalue("counted_once")
    paths = (re.sub("<slug:(study|link)>", "tal", route) for route, _ in routes())
    for path in (each.replace("<slug:language>", "de") for each in paths):
        if "<" not in path:
            assert client.get(path).status_code < 500, path


def test_the_operator_prints_a_link_for_a_forgotten_password(staff, client, capsys, monkeypatch):
    monkeypatch.setattr(admin, "open_database", lambda: None)
    admin.run(Namespace(action="reset-password", username=staff.editor.username))
    link = capsys.readouterr().out.split()[-1]
    client.post(client.get(link).url, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert User.objects.get(pk=staff.editor.pk).check_password(PASSWORD)
    assert "run out" in client.get(link).text


def test_serving_an_empty_folder_leads_to_a_study(serve, new_page, tmp_path):
    serve()
    page = new_page(PHONE)
    page.goto(re.search(r"open (http\S+)", (tmp_path / "server.log").read_text())[1])
    page.get_by_label("Username").fill("ada")
    for field in page.locator("[type=password]").all():
        field.fill(PASSWORD)
    page.get_by_role("button", name="Create the account").click()
    assert_usable(page)
    page.locator("[name=preset-slug]").fill("voices")
    page.get_by_role("button", name="Start from the preset").click()
    expect(page.get_by_text("4 of 17 done")).to_be_visible()
    assert_usable(page)
    page.get_by_role("link", name="Start: Invite two editors").click()
    page.get_by_role("button", name="Require it of all staff").click()
    expect(page.get_by_role("img", name="The code to scan")).to_be_visible()
    assert_usable(page)


def test_a_blank_study_starts_in_its_founders_time_zone(db, open_as):
    founder = staffing.add_administrator(username="ada")
    page = open_as(founder, "/new-study/", PHONE | {"timezone_id": "Africa/Lagos"})
    expect(page.get_by_label("Time zone")).to_have_value("Africa/Lagos")


def test_a_preset_names_its_time_zone_in_any_letter_case(tmp_path):
    (path := tmp_path / "p.toml").write_text(
        'time_zone = "america/new york"\n' + PRESET.read_text()
    )
    assert presets.load(str(path)).time_zone == "America/New_York"
    path.write_text('time_zone = "Eastern"\n' + PRESET.read_text())
    with pytest.raises(InputError, match="'Eastern' is no time zone"):
        presets.load(str(path))
