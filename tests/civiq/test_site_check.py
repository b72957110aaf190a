"""A folder, its key and its database belong together, and no command uses them otherwise."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from civiq.cli import COMMANDS
from studies import key_print
from tests.civiq.sites import IS_POSTGRESQL, on_server
from tests.fixtures import command_environment
from tests.fixtures.site import free_port
from tests.fixtures.study import PRESET, knowledge_row, write_rows

pytestmark = pytest.mark.database

# Each command, in each way that it comes by its site.
ON_A_SITE = {
    "demo": ["--no-serve"],
    "serve": ["--port {port}"],
    "study": ["create quay --lead ada --preset {preset}"],
    "sources": ["import items.csv --study harbour"],
    "items": ["import items.csv --study harbour", "audit --study harbour"],
    "admin": ["add eve", "list"],
    "export": ["--study harbour --out out"],
    "answers": ["list --study harbour"],
    "backup": ["new.zip"],
    "restore": ["{backup}", "{backup} --replace"],
    "reconnect": ["", "--new-key", "--from {backup}"],
    "work": [""],
    "schedule": [""],
    "django": ["migrate", "check", "shell -c pass", "flush --no-input"],
}
# These need no site. The last four stop at a table that is not theirs.
ON_FILES = {
    "weigh": "people.csv --targets targets.csv --out weighed",
    "prompts": "items.csv --out prompts.csv",
    "task": "items.csv --out task",
    "score": "items.csv --predictions replies.csv --model mine",
    "dif": "people.csv --group age --reference young",
    "stability": "people.csv --factor age",
    "texts": "people.csv people.csv",
    "probe": "people.csv --checkpoint none --out probed",
}
FOUNDERS = ("demo", "serve", "study create", "admin add", "django migrate", "restore")


def no_site(sites, site):
    """Only those that found a site may run, and the check of the settings."""
    return sites.empty(), (*FOUNDERS, "django check")


def lost_key(sites, site):
    (site.home / "secret-key").unlink()
    return site, ("reconnect --",)


def another_key(sites, site):
    (site.home / "secret-key").write_text("another site’s key")
    return site, ()


def lost_database(sites, site):
    site.lose_database()
    return site, ("restore",) if (site.home / "site.json").exists() else ()


def empty_folder_on_the_live_database(sites, site):
    return site.at(home=site.home.with_name("trial"), url=_url(site)), ()


def trial_copy_on_the_live_database(sites, site):
    """It has the live site's key, and a database of its own."""
    trial = site.at(home=site.home.with_name("trial"), url="")
    trial.run("restore", sites.backup())
    if not (site.home / "site.json").exists():
        (trial.home / "site.json").unlink()
    return trial.at(url=_url(site)), ()


def another_sites_database(sites, site):
    other = sites.unmarked()
    (other.home / "secret-key").unlink()
    other.run("reconnect", "--new-key")
    return site.at(url=_url(other)), ()


def another_programs_database(sites, site):
    (other := sites.empty()).home.mkdir()
    tables = "CREATE TABLE django_migrations AS SELECT 'shop' AS app"
    if IS_POSTGRESQL:
        on_server(tables, other.url)
    else:
        with closing(sqlite3.connect(other.home / "db.sqlite3")) as file:
            file.execute(tables)
    return other, ()


def an_empty_database(sites, site):
    """On SQLite, a restore is the way to move out of the folder's own file."""
    url = sites.empty().url or f"sqlite:///{site.home.with_name('elsewhere.sqlite3')}"
    return site.at(url=url), () if IS_POSTGRESQL else ("restore",)


def no_database_url(sites, site):
    return _elsewhere(site).at(url=""), ()


def a_stray_empty_file(sites, site):
    """An earlier release made this of a folder whose database was elsewhere."""
    site = _elsewhere(site)
    with closing(sqlite3.connect(site.home / "db.sqlite3")) as stray, stray:
        stray.execute("CREATE TABLE studies_study (id)")
        digest = key_print.of((site.home / "secret-key").read_text())
        stray.execute("CREATE TABLE studies_keyprint AS SELECT 1 AS id, ? AS digest", [digest])
    return site.at(url=""), ()


def copied_folder_on_the_live_database(sites, site):
    (site := _elsewhere(site)).run("admin", "list")
    return site.at(home=shutil.copytree(site.home, site.home.with_name("copy"))), ("reconnect",)


def a_stale_copy_of_the_database(sites, site):
    site.run("admin", "list")
    return site.at(url=_url(sites.unmarked())), ("reconnect",) if IS_POSTGRESQL else ()


PAIRINGS = [
    no_site,
    lost_key,
    another_key,
    lost_database,
    empty_folder_on_the_live_database,
    trial_copy_on_the_live_database,
    another_sites_database,
    another_programs_database,
    an_empty_database,
    no_database_url,
    a_stray_empty_file,
    copied_folder_on_the_live_database,
    a_stale_copy_of_the_database,
]
# In these, a folder that an earlier release wrote has less to go by.
UNMARKED = [
    lost_key,
    lost_database,
    trial_copy_on_the_live_database,
    an_empty_database,
    no_database_url,
    a_stray_empty_file,
]


def _url(site):
    return site.url or f"sqlite:///{site.home / 'db.sqlite3'}"


def _elsewhere(site):
    """Return the site with its database outside the folder, as PostgreSQL's is anyway."""
    if site.url:
        return site
    file = (site.home / "db.sqlite3").rename(site.home.with_name("outside.sqlite3"))
    site = site.at(url=f"sqlite:///{file}")
    if (site.home / "site.json").exists():
        site.run("reconnect")
    return site


def everything(sites):
    return sites.template.at(home=sites.folder / "homes").files(), sites.rows()


def test_every_command_is_tried():
    assert sorted([*ON_A_SITE, *ON_FILES]) == sorted(COMMANDS)


@pytest.mark.parametrize(
    ("pairing", "kind"),
    [*((each, "new") for each in PAIRINGS), *((each, "unmarked") for each in UNMARKED)],
)
def test_no_command_changes_or_creates_anything_on_a_wrong_pairing(sites, pairing, kind):
    site = getattr(sites, kind)()
    backup = sites.backup()
    write_rows(site.work / "items.csv", [knowledge_row("K1")])
    wrong, may_run = pairing(sites, site)
    before, named = everything(sites), {"port": free_port(), "preset": PRESET, "backup": backup}

    redis = f"unix://{site.work}/no-redis"  # Without one, `schedule` would not look at the site.

    for line in (f"{name} {way}" for name, ways in ON_A_SITE.items() for way in ways):
        if not line.startswith(may_run):
            said = wrong.refuse(*line.format(**named).split(), REDIS_URL=redis)
            assert (str(wrong.home) in said, wrong.database_name in said) == (True, True), said
    wrong.run("restore", "--check", backup)
    assert everything(sites) == before
    assert not {"new.zip", "out"} & {path.name for path in site.work.iterdir()}


def test_commands_on_files_leave_every_wrong_pairing_as_it_is(sites):
    """They never look at a site, which a DATABASE_URL that cannot even be read would show."""
    (site := sites.empty()).work.joinpath("people.csv").write_text(
        "respondent_id,age\n" + "".join(f"{n},{'young' if n % 3 else 'old'}\n" for n in range(40))
    )
    (site.work / "targets.csv").write_text("variable,level,target\nage,young,0.5\nage,old,0.5\n")
    (site.work / "replies.csv").write_text("item_id,reply\nK1,Cod\n")
    write_rows(site.work / "items.csv", [knowledge_row("K1")])
    (keyless := sites.new()).home.joinpath("secret-key").unlink()
    before = everything(sites)
    for wrong in (site, keyless, keyless.at(url="postgres://localhost:1/down")):
        ends = [wrong.attempt(name, *words.split()) for name, words in ON_FILES.items()]
        assert [status for status, _ in ends] == [0, 0, 0, 0, 1, 1, 1, 1], ends
        assert not any(str(wrong.home) in said for _, said in ends)
    assert everything(sites) == before


def test_a_founding_command_that_fails_leaves_nothing(sites, tmp_path):
    (junk := tmp_path / "junk.zip").write_text("no backup")
    site, before = sites.empty(), everything(sites)
    assert "choose a username" in site.refuse("admin", "add", "a@b.example")
    assert "no backup" in site.refuse("restore", junk)
    status, said = site.attempt("serve", "--port", free_port(), CIVIQ_WORKERS="none")
    assert (status, "CIVIQ_WORKERS" in said) == (1, True)
    site.run("django", "makemigrations", "--check", "studies")
    site.run("django", "check")
    assert everything(sites) == before
    assert not site.home.parent.exists()

    site.run("admin", "add", "ada")
    assert (site.home / ".gitignore").read_text() == "*\n"
    assert [path.stat().st_mode & 0o077 for path in (site.home, site.home / "secret-key")] == [0, 0]


def test_no_password_is_shown_or_stored(sites):
    if not IS_POSTGRESQL:
        pytest.skip("needs PostgreSQL")
    site, password = sites.unmarked(), os.environ.get("PGPASSWORD", "hush-hush")
    site = site.at(url=f"{site.url}?password={password}")
    site.run("admin", "list")
    said = site.at(url="").refuse("admin", "list") + site.at(home=site.work).refuse("admin", "list")
    assert password not in said + (site.home / "site.json").read_text()


def test_a_site_that_is_moved_or_copied_opens(sites):
    state = (site := sites.new()).call("state")
    moved = site.at(home=site.home.rename(site.home.with_name("moved")))
    assert moved.call("state") == state
    copy = sites.empty(like=moved.database_name)
    shutil.copytree(moved.home, copy.home)
    if IS_POSTGRESQL:  # Its database has a new address.
        copy.run("reconnect")
    assert copy.call("state") == moved.call("state") == state


def test_a_lost_key_comes_back_from_a_backup_of_that_site_alone(sites):
    site, backup = sites.new(), sites.backup()
    key = site.home / "secret-key"
    late, old = site.call("add", 1), key.read_text()
    assert "needs no other" in site.refuse("reconnect", "--new-key")
    key.unlink()
    site.run("reconnect", "--from", backup)
    assert (key.read_text(), late[0] in site.call("state")["people"]) == (old, True)

    key.unlink()
    assert "wallet codes" in site.run("reconnect", "--new-key")
    assert (key.read_text() != old, late[0] in site.call("state")["people"]) == (True, True)
    key.unlink()
    assert "is not the one that" in site.refuse("reconnect", "--from", backup)


def test_a_lost_folder_gets_its_runs_back_without_those_who_have_withdrawn(sites):
    site = _elsewhere(sites.new())
    backup, (gone, *others) = sites.backup(), site.call("state")["people"]
    site.call("withdraw", gone)
    shutil.rmtree(site.home)
    site.home.mkdir()
    site.run("reconnect", "--from", backup)
    (weights,) = site.home.glob("weighting/*/weights.csv")
    assert [f"{key:016x}" in weights.read_text() for key in (gone, others[0])] == [False, True]
    assert site.call("state")["people"] == others


def test_a_restore_is_refused_while_the_site_runs_even_if_its_database_is_gone(sites):
    site, backup = sites.new(), sites.backup()
    wait = "from django.db import connection; connection.close(); print(flush=True); input()"
    with subprocess.Popen(
        [sys.executable, "-m", "civiq", "django", "shell", "--no-imports", "-c", wait],
        env=command_environment(site.work)
        | {"CIVIQ_HOME": str(site.home), "DATABASE_URL": site.url},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as running:
        running.stdout.readline()
        site.lose_database()
        before = everything(sites)
        assert "is in use" in site.refuse("restore", backup, "--replace")
        assert everything(sites) == before
        running.communicate(b"\n")


def test_a_move_out_of_sqlite_with_an_older_backup_takes_a_flag(sites):
    site = sites.empty().at(url="")
    site.run("restore", older := sites.backup())
    site.call("add", 1)
    elsewhere = sites.empty().url or f"sqlite:///{site.home.with_name('elsewhere.sqlite3')}"
    moved, before = site.at(url=elsewhere), site.call("state")
    assert "Add --move" in moved.refuse("restore", older)
    moved.run("restore", site.back_up())
    assert moved.call("state") == before
