"""A restore keeps what it replaces, and undoes no withdrawal, closing or deletion."""

import sqlite3
from contextlib import closing
from zipfile import ZipFile

import pytest

from surveys.keys import exported_id
from tests.civiq.sites import IS_POSTGRESQL

pytestmark = pytest.mark.database
# Each of these runs the same code on both engines, and PostgreSQL's restores take seconds.
slow_on_postgresql = pytest.mark.slow if IS_POSTGRESQL else lambda test: test


@pytest.fixture
def site(sites):
    return sites.new()


@pytest.fixture
def backup(sites):
    return sites.backup()


def holds(site, key):
    """Tell whether any file of the folder itself names the person, or any export is left."""
    files = site.home.glob("weighting/*/*.csv")
    return any(exported_id(key) in path.read_text() for path in files) or any(
        site.home.glob("exports/*/*")
    )


def test_withdrawals_and_coins_outlive_a_lost_database_and_reach_the_files_set_aside(site, backup):
    early, later, *others = site.call("state")["people"]
    (unknown,) = site.call("add", 1)
    for key in (early, unknown):
        site.call("withdraw", key)
    files = {name: content for name, content in site.files().items() if "/weighting/" in name}
    site.lose_database()

    assert "taken out again: 1." in site.run("restore", backup)
    assert (site.call("state")["people"], holds(site, early)) == ([later, *others], False)
    assert [site.call("coins_of", key) for key in (early, unknown, later)] == [1, 1, None]
    (aside,) = site.replaced()
    moved = {name.replace(f"{aside.home.name}/", ""): kept for name, kept in aside.files().items()}
    assert files.items() < moved.items()

    site.call("withdraw", later)
    assert holds(aside, later)
    assert site.call("do_chores") == [False]
    assert (holds(aside, later), holds(aside, others[0])) == (False, True)
    site.call("close", 0)
    site.call("delete_everyone")
    site.call("do_chores")
    assert not holds(aside, others[0])


def test_a_withdrawal_and_a_deletion_reach_a_replaced_site(site, backup):
    gone, *others = site.call("state")["people"]
    site.run("restore", backup, "--replace")
    (aside,) = site.replaced()
    site.call("withdraw", gone)
    assert holds(aside, gone)
    assert site.call("do_chores") == [False]
    assert (aside.call("state")["people"], holds(aside, gone)) == (others, False)

    site.call("close", 0)
    site.call("delete_everyone")
    site.call("do_chores")
    assert (aside.call("state")["people"], holds(aside, others[0])) == ([], False)


def test_someone_who_joined_after_the_backup_can_withdraw_from_the_replaced_site(site):
    site.run("django", "collectstatic", "--no-input")
    backup, before = site.back_up(), site.call("state")["people"]
    code = site.call("join")
    (late,) = set(site.call("state")["people"]) - set(before)
    site.run("restore", backup, "--replace")
    assert "You have withdrawn" in site.call("withdraw_by_code", code)
    site.call("do_chores")
    (aside,) = site.replaced()
    assert (aside.call("state")["people"], site.call("coins_of", late)) == (before, 1)


@slow_on_postgresql
def test_a_closed_study_stays_closed_and_its_deleted_people_stay_deleted(site, backup):
    site.call("close", 400)
    between = site.back_up()
    site.call("close", 30)
    closed = site.call("state")
    assert (closed["is_open"], len(closed["closed"]), len(closed["people"])) == (False, 2, 40)
    for older in (backup, between):
        site.lose_database()
        site.run("restore", older)
        assert site.call("state") == closed

    site.call("delete_everyone")
    site.lose_database()
    site.run("restore", backup)
    assert site.call("state") == closed | {"people": [], "is_forgotten": True}
    assert not holds(site, closed["people"][0])


@slow_on_postgresql
def test_a_newer_backup_carries_the_record_to_a_new_machine(sites, site, backup):
    gone, *others = site.call("state")["people"]
    site.call("withdraw", gone)
    newer, machine = site.back_up(), sites.empty()
    assert ZipFile(newer).getinfo("erasures").date_time[0] <= 2000
    assert "no later withdrawals are known" in machine.run("restore", newer)
    machine.lose_database()
    machine.run("restore", backup)
    assert machine.call("state")["people"] == others


@pytest.mark.parametrize("then", ["opened and lost", "replaced"])
@slow_on_postgresql
def test_what_an_earlier_release_erased_is_learnt_from_its_database(site, backup, then):
    gone, *_ = site.call("state")["people"]
    site.call("withdraw", gone)
    site.call("close", 30)
    state = site.call("state")
    for name in ("erasures", "site.json"):
        (site.home / name).unlink()
    if then == "opened and lost":
        site.run("admin", "list")
        site.lose_database()
    site.run("restore", backup, "--replace")
    assert site.call("state") == state


def test_a_database_that_is_put_back_by_other_means_is_caught_up(site):
    if IS_POSTGRESQL:
        pytest.skip("copies SQLite's file")
    old, (gone, *_) = (site.home / "db.sqlite3").read_bytes(), site.call("state")["people"]
    site.call("withdraw", gone)
    site.call("close", 30)
    state = site.call("state")
    (site.home / "db.sqlite3").write_bytes(old)
    site.run("admin", "list")
    assert site.call("state") == state


def test_a_move_to_another_database_keeps_the_files_and_ends_the_old_tie(site, backup):
    state = site.call("state")
    site.call("add", 1)
    moved = site.at(url="" if IS_POSTGRESQL else f"sqlite:///{site.work / 'moved.sqlite3'}")
    moved.run("restore", backup, "--move")
    (aside,) = site.replaced()
    assert (moved.call("state"), len(list(aside.home.glob("weighting/*")))) == (state, 2)
    assert "belongs to" in site.refuse("admin", "list")
    (aside.home / "db.sqlite3").write_bytes(b"")  # As a stray file would have come along.
    moved.call("withdraw", gone := state["people"][0])
    assert (moved.call("do_chores"), holds(aside, gone)) == ([False], False)


def test_a_restore_that_is_cut_off_stops_the_site_until_it_is_run_again(site, backup):
    state = site.call("state")
    (late,) = site.call("add", 1)
    die = f"""
import os, pathlib
from civiq.backups import restore
rename = pathlib.Path.rename
pathlib.Path.rename = lambda a, b: os._exit(9) if a.name == "weighting" else rename(a, b)
restore.restore(pathlib.Path({str(backup)!r}), replace=True)
"""
    assert site.attempt("django", "shell", "--no-imports", "-c", die)[0] == 9
    assert "was cut off" in site.refuse("export", "--study", "harbour", "--out", "out")
    site.run("restore", backup)
    assert site.call("state") == state
    assert not list(site.home.glob(".copy-*"))
    kept = []
    for file in site.home.glob("replaced-*/db.sqlite3"):
        with closing(sqlite3.connect(file)) as old:
            kept += old.execute("SELECT 1 FROM surveys_respondent WHERE id = ?", [late])
    assert (kept, len(list(site.home.glob("replaced-*/weighting/*")))) == ([(1,)], 2)
