"""Two studies never look the same, even when they come from one preset."""

import re

import pytest

from civiq import presets
from civiq.presets.apply import create_study
from studies import study_settings
from studies.accounts import staff as staffing
from studies.models import Study
from tests.fixtures.study import PRESET, new_study
from tests.scoring.runs.site import signed_in


@pytest.fixture
def ada(db):
    return signed_in(staffing.add_administrator(username="ada"))


def start(client, slug, name=""):
    sent = {"source": presets.names()[0], "slug": slug, "name": name}
    return client.post("/new-study/", {"preset": 1} | {f"preset-{k}": v for k, v in sent.items()})


def names():
    return list(Study.objects.order_by("pk").values_list("name", flat=True))


def test_studies_from_one_preset_get_names_of_their_own(ada):
    start(ada, "north")
    start(ada, "south")
    assert "Another study on this site" in start(ada, "east", f" {names()[0].upper()}").text
    start(ada, "east", "Voices of the East")
    name = presets.load(presets.names()[0]).name
    assert names() == [name, f"{name} (south)", "Voices of the East"]


def test_the_demo_leaves_a_real_study_its_name(db):
    create_study(slug="demo", preset=presets.load(str(PRESET)), is_demo=True)
    assert new_study("real").name == presets.load(str(PRESET)).name


def test_a_long_name_makes_room_for_the_short_name(db):
    Study.objects.create(slug="one", name="n" * 200)
    assert study_settings.own_name("n" * 200, slug="two") == "n" * 194 + " (two)"


def test_stored_studies_of_one_name_are_told_apart_and_no_third_takes_it(ada):
    for slug in ("north", "south", "east"):
        start(ada, slug)
    Study.objects.exclude(slug="east").update(name="Voices")

    def rename(slug, name):
        said = {"name": name, "community": "Us", "persona": "one", "time_zone": "UTC"}
        return ada.post(f"/studies/{slug}/names/", said)

    for slug in ("north", "south"):
        page = ada.get(f"/studies/{slug}/names/").text
        assert re.search("<title>(.*)</title>", page)[1].endswith(f"{slug} · Voices")
        assert f"<strong>Voices</strong> <small>{slug}</small>" in page
        assert "has the same name" in page
        assert f"<code>{slug}</code>" in ada.get("/").text
    assert "Another study on this site is called" in rename("east", "voices").text
    assert rename("north", "Voices").status_code == 302, "its other settings can still be saved"
    assert rename("north", "Voices of the North").status_code == 302
    assert "has the same name" not in ada.get("/studies/south/names/").text
