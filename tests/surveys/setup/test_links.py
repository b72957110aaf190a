import pytest

from studies import site_address
from surveys.export.services import export_study
from surveys.models import Link
from surveys.setup import posters
from tests.fixtures.study import Phone, new_study, read_rows
from tests.surveys.setup.conftest import actions, shown


def edit(desk, link, **typed):
    form = desk.open(f"waves/links/{link.pk}/").context["form"]
    return desk.send(f"waves/links/{link.pk}/edit/", shown(form) | typed)


def test_a_capped_link_is_added_once_and_turns_the_next_person_away(desk, link, new_phone):
    field = desk("field")
    for _ in range(2):
        page = field.send("waves/links/add/", name="Café door", wave=link.wave_id, cap=1)
    added = Link.objects.get(name="Café door")
    assert "http://testserver/join/harbour-cafe-door/" in page.text
    new_phone(through=added)
    assert "Enough people" in Phone().get(added.get_absolute_url()).text
    assert "Full" in field.open("waves/").text
    edit(field, added, cap="")
    assert "Let’s start" in Phone().get(added.get_absolute_url()).text


@pytest.mark.parametrize(
    ("slug", "cause"), [("Other", "is taken"), ("demo", "kept for"), ("a/b", "letters a to z")]
)
def test_an_unusable_address_is_refused(desk, study, slug, cause):
    new_study("other")
    page = desk().send("waves/links/add/", name="Door", slug=slug, wave=study.waves.get().pk)
    assert cause in page.text
    assert Link.objects.count() == 2


def test_pausing_stops_newcomers_until_it_is_undone(desk, study, link):
    for step, expected in (("pause", "not open"), ("pause", "not open"), ("resume", "Let’s start")):
        desk("field").send(f"waves/links/{link.pk}/{step}/")
        assert expected in Phone().get(link.get_absolute_url()).text
    assert actions(study, "link.") == ["paused", "resumed"]


def test_a_stale_edit_waits_for_a_second_save(desk, link):
    lead, path = desk(), f"waves/links/{link.pk}/"
    opened = shown(lead.open(path).context["form"])
    edit(desk("field"), link, cap=50)
    refused = lead.send(f"{path}edit/", opened, name="Quay")
    assert "Someone changed this" in refused.text
    assert Link.objects.get().cap == 50
    lead.send(f"{path}edit/", shown(refused.context["form"]))
    assert Link.objects.values_list("name", "cap").get() == ("Quay", None)


def test_shared_device_mode_is_fixed_once_anyone_has_joined(desk, link, new_phone):
    edit(desk(), link, is_shared="on")
    new_phone()
    assert "can no longer change" in edit(desk(), link, is_shared="").text
    assert Link.objects.get().is_shared


def test_unspent_codes_are_counted(desk, study):
    Link.objects.update(needs_ticket=True)
    link, field = Link.objects.get(), desk("field")
    assert "nobody new can join" in field.open(f"waves/links/{link.pk}/").text
    link.tickets.create(pk=1)
    assert "1 code unspent" in field.open("waves/").text


def test_an_exclusion_needs_a_reason_and_reaches_the_export(desk, link, new_phone, tmp_path):
    new_phone().finish(q1=1)

    def excluded(step, reason):
        desk("researcher").send(f"waves/links/{link.pk}/{step}/", reason=reason)
        export_study(study=link.study, folder=tmp_path / "out", by=None)
        return read_rows(tmp_path / "out/respondents.csv")[0]["excluded"]

    assert excluded("exclude", " ") == ""
    assert excluded("exclude", "Posted in a forum") == "link excluded: Posted in a forum"
    assert excluded("restore", "It was ours") == ""
    assert actions(link.study, "link.") == ["excluded", "restored"]


@pytest.mark.parametrize(
    ("site", "is_loopback"),
    [
        ("http://localhost:8000", True),
        ("http://127.0.0.1", True),
        ("http://[::1]:80", True),
        ("https://localhost.example.org", False),
        ("http://192.168.1.4", False),
    ],
)
def test_a_loopback_address_is_marked(desk, study, settings, site, is_loopback):
    settings.CIVIQ_URL = site
    page = desk().open(f"waves/links/{Link.objects.get().pk}/poster/").text
    assert f'aria-label="QR code for {site}/join/harbour/"' in page
    assert site_address.is_loopback(site) == ("CIVIQ_URL" in page) == is_loopback


def test_a_posters_words_are_edited_by_language(desk, study, spanish):
    link, field = Link.objects.get(), desk("field")
    path = f"waves/links/{link.pk}/poster/"
    typed = shown(*field.open(path).context["forms"])
    assert list(posters.printed(posters.words_of(link))) == ["en", "es"]
    blank = field.send(f"{path}edit/", typed | {"en-headline": "", "es-headline": ""})
    assert "at least one language" in blank.text
    for _ in range(2):
        page = field.send(f"{path}edit/", typed | {"en-headline": "<b>Come", "es-headline": ""})
    assert "<h2>&lt;b&gt;Come</h2>" in page.text
    assert list(posters.printed(posters.words_of(link))) == ["en"]
    assert actions(study, "poster.") == ["edited"]
