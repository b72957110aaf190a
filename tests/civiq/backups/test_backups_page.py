"""What the administrator sees of backups, and of the copies that lie in the home folder."""

import os
from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from civiq.backups import backup, replaced, scratch, tasks
from studies.accounts import staff as staffing
from surveys.respondent.withdrawal import withdraw
from tests.fixtures.site import PHONE, assert_usable
from tests.scoring.runs.site import signed_in


@pytest.fixture(autouse=True)
def home(settings, tmp_path):
    (folder := tmp_path / "home").mkdir()
    settings.CIVIQ_HOME = folder
    return folder


@pytest.fixture
def administrator(db):
    return staffing.add_administrator(username="ada")


def test_every_page_warns_an_administrator_of_an_overdue_backup(study, administrator, home):
    def said(page="/new-study/"):
        return signed_in(administrator).get(page).text.replace("\N{NO-BREAK SPACE}", " ")

    def back_up(**ago):
        (home / backup.LAST_BACKUP).write_text((timezone.now() - timedelta(**ago)).isoformat())

    assert "This site has no backup yet" in said()
    back_up(days=3)
    assert "The last backup was 3 days ago" in said()
    back_up(hours=5)
    assert ("See backups" in said(), "5 hours ago" in said("/backups/")) == (False, True)


def test_only_an_administrator_deletes_and_only_a_replaced_folder(staff, administrator, home):
    (home / "releases").mkdir()
    folder = replaced.create()
    sent = {"name": folder.name, "confirm": "on"}
    assert signed_in(staff.lead).post("/backups/", sent).status_code == 403
    assert "See backups" not in signed_in(staff.lead).get("/studies/harbour/").text
    client = signed_in(administrator)
    client.post("/backups/", {"name": folder.name})
    for name in ("releases", "", "..", f"{folder.name}/../releases"):
        client.post("/backups/", sent | {"name": name})
    assert (folder.exists(), (home / "releases").exists()) == (True, True)
    for _ in range(2):
        assert "The folder is deleted" in client.post("/backups/", sent, follow=True).text
    assert not folder.exists()


def test_a_copy_that_withdrawals_cannot_reach_is_shown_until_it_is_deleted(
    administrator, study, people, open_as
):
    (replaced.create() / "db.sqlite3").write_bytes(b"ruined" * 1000)
    withdraw(study=study, key=people[0].pk)
    page = open_as(administrator, "/new-study/", PHONE)
    page.get_by_role("link", name="See backups").click()
    expect(page.get_by_text("has yet to bring it")).to_be_visible()
    tasks.erase_in_replaced_folders()
    page.reload()
    expect(page.get_by_text("Its database is damaged")).to_be_visible()
    assert_usable(page)
    page.get_by_label("Nothing in it is needed").check()
    page.get_by_role("button", name="Delete this copy").click()
    expect(page.get_by_text("There is none.")).to_be_visible()


def test_the_copy_that_a_killed_backup_left_is_deleted(home):
    (left := home / f"{scratch.PREFIX}left").mkdir()
    os.utime(left, (0, 0))
    with scratch.new() as in_use:
        tasks.clear_abandoned_copies()
        assert scratch.folders() == [in_use]
