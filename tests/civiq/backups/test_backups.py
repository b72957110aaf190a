"""The real commands, on the tests' own database as the site. CI runs this on PostgreSQL too."""

import json
import shutil
import sqlite3
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from functools import partial
from itertools import count

import pytest
from django.conf import settings
from django.db import connection
from django.utils import timezone

from civiq.backups import archive, backup, restore
from studies import key_print
from surveys.keys import exported_id
from surveys.models import Answer
from surveys.respondent.withdrawal import withdraw
from tabular.errors import InputError
from tests.coins.conftest import fair  # noqa: F401
from tests.fixtures import command_environment, database_url
from tests.fixtures.commands import run_afresh
from tests.fixtures.study import read_rows
from tests.governance.fixtures import add_people

pytestmark = pytest.mark.django_db(transaction=True)

EVERYTHING = """
import json
from django.apps import apps
from coins.books import books_of
from studies.audit_trail import triggers
from studies.models import Study
tables = {
    model._meta.label: list(model._base_manager.order_by("pk").values_list())
    for model in apps.get_models(include_auto_created=True)
}
books = books_of(study := Study.objects.get())
found = {"tables": tables, "discrepancies": books.discrepancies}
found["locked"] = bool(triggers.installed())
found["next_job"] = study.jobs.create(kind="none").pk
study.jobs.filter(kind="none").delete()
print(json.dumps(found, default=lambda c: str(bytes(c) if type(c) is memoryview else c)))
"""


class Site:
    def __init__(self, forks, folder, **environment):
        self.forks, self.folder = forks, folder
        self.environment = command_environment(folder) | {"DATABASE_URL": ""} | environment

    def run(self, *words, fails=False, afresh=False):
        done = (run_afresh if afresh else self.forks.run)(*words, env=self.environment)
        assert bool(done.returncode) == fails, done.stderr
        return done.stdout or done.stderr

    def everything(self):
        return json.loads(self.run("django", "shell", "-v0", "-c", EVERYTHING))


@pytest.fixture
def new_site(forks):
    return partial(Site, forks)


@pytest.fixture
def original(new_site, tmp_path):
    return new_site(tmp_path, CIVIQ_HOME=str(settings.CIVIQ_HOME), DATABASE_URL=database_url())


def answers_in(study):
    answered = Answer.objects.filter(respondent__study=study, status="answered")
    rows = answered.values_list("respondent", "item__code", "value")
    return {(exported_id(key), code, str(value)) for key, code, value in rows}


def test_a_backup_under_load_holds_the_study_as_it_was_at_one_moment(
    original,
    new_site,
    study,
    release,
    new_phone,
    fair,  # noqa: F811
    tmp_path,
):
    stop, busy = threading.Event(), threading.Event()

    def answer_and_redeem():
        for number in count():
            new_phone(age="Under 40").finish(q1=1, q2=2)
            if number < 20:
                fair.redeem(fair.voucher(f"secret {number}", 10), fair.pin, f"ID-{number:04}")
            busy.set()
            if stop.wait(0.1):
                break
        connection.close()

    with ThreadPoolExecutor(1) as thread:
        load = thread.submit(answer_and_redeem)
        busy.wait(60)
        before = answers_in(study)
        for _ in range(2):  # The second of these rounds began after that reading.
            busy.clear()
            busy.wait(60)
        try:
            original.run("backup", file := tmp_path / "b.zip")
        finally:
            stop.set()
        load.result()
    assert file.stat().st_mode & 0o077 == 0
    assert not any(name.startswith("id-keys") for name in zipfile.ZipFile(file).namelist())

    copy = new_site(tmp_path / "copy")
    assert "no later withdrawals are known" in copy.run("restore", file)
    copy.run("export", "--study", "harbour", "--out", tmp_path / "out")
    rows = [row for row in read_rows(tmp_path / "out" / "responses.csv") if row["option"]]
    assert (
        before
        < {(r["respondent_id"], r["item_id"], r["option"]) for r in rows}
        <= answers_in(study)
    )
    found = copy.everything()
    assert found["discrepancies"] == []
    entries = {row[0] for row in found["tables"]["coins.Entry"]}
    assert set() < entries <= set(study.wallets.values_list("entries", flat=True))
    for name in ("secret-key", f"releases/{release.job_id}/dataset.parquet"):
        assert (copy.folder / "home" / name).read_bytes() == (
            settings.CIVIQ_HOME / name
        ).read_bytes()


def test_going_back_keeps_withdrawals_and_sets_the_present_aside(
    original, new_site, study, link, release, people, tmp_path
):
    key_print.record(settings.SECRET_KEY)
    # As a run leaves it that was made after the database was copied.
    shutil.copytree(release.run.folder, release.run.folder.with_name("999999"))
    original.run("backup", file := tmp_path / "b.zip")
    gone, (late,) = people[0], add_people(link, 1)
    withdraw(study=study, key=gone.pk)
    assert "in use. Stop the server" in original.run("restore", file, "--replace", fails=True)
    original.run("backup", later := tmp_path / "later.zip")

    site = new_site(tmp_path / "site")
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("CREATE DATABASE restored")
        site.environment["DATABASE_URL"] = "postgres:///restored"
    site.run("restore", later)
    moved, source = site.everything(), original.everything()
    assert (moved["tables"], moved["locked"]) == (source["tables"] | {"sessions.Session": []}, True)
    assert moved["next_job"] > max(row[0] for row in source["tables"]["studies.Job"])

    assert "Add --replace" in site.run("restore", file, fails=True)
    assert "taken out again: 1." in site.run("restore", file, "--replace")
    tables = site.everything()["tables"]
    assert {row[0] for row in tables["surveys.Respondent"]} == {each.pk for each in people[1:]}
    assert [row[0] for row in tables["surveys.Tombstone"]] == [gone.pk]
    (run,) = (site.folder / "home" / "weighting").iterdir()
    weights = (run / "weights.csv").read_text()
    assert (exported_id(gone.pk) in weights, exported_id(people[1].pk) in weights) == (False, True)
    (aside,) = (site.folder / "home").glob("replaced-*/db.sqlite3")
    with closing(sqlite3.connect(aside)) as old:
        assert old.execute("SELECT 1 FROM surveys_respondent WHERE id = ?", [late.pk]).fetchone()


def test_a_damaged_or_newer_backup_is_refused(empty_database, tmp_path):
    (home := tmp_path / "home").mkdir()
    (home / "secret-key").write_text("key")
    pages = empty_database.read_bytes()  # The second is the root of the first table.
    (torn := tmp_path / "torn").write_bytes(pages[:4096] + b"\xff" * 4096 + pages[8192:])
    folders = (tmp_path / str(number) for number in count())

    def backup(database=empty_database, **said):
        manifest = archive.Manifest(**{"made_at": "then", "civiq": "9", "migrations": []} | said)
        archive.write(path := tmp_path / "b.zip", manifest, database, home)
        return path.read_bytes()

    def verify(content):
        (path := tmp_path / "b.zip").write_bytes(content)
        (folder := next(folders)).mkdir()
        return restore.verify(path, folder)

    whole = backup()
    assert verify(whole).made_at == "then"
    for content, message in [
        (whole[:-100], "is damaged, or is no backup"),
        (whole[:2000] + bytes(64) + whole[2064:], "is damaged, or is no backup"),
        (b"respondent_id\n1\n", "is no backup"),
        (backup(torn), "The database in .* is damaged"),
        (backup(migrations=["surveys.9999_later"]), "from civiq 9, which is newer"),
        (backup(format_version=2), "newer format"),
    ]:
        with pytest.raises(InputError, match=message):
            verify(content)


def test_a_ruined_database_can_be_replaced(original, new_site, study, staff, tmp_path):
    (settings.CIVIQ_HOME / backup.LAST_BACKUP).unlink(missing_ok=True)
    said = original.run("backup", file := tmp_path / "b.zip", afresh=True)
    assert f"from {settings.CIVIQ_HOME} and {connection.display_name}." in said
    assert timezone.now() - backup.last_made() < timedelta(minutes=5)
    site = new_site(tmp_path / "site")
    assert "There is no site" in site.run("backup", tmp_path / "none.zip", fails=True)
    (site.folder / "home").mkdir(parents=True)
    (site.folder / "home" / "db.sqlite3").write_bytes(b"ruined" * 1000)
    assert "Add --replace" in site.run("restore", file, fails=True)
    assert "no later withdrawals are known" in site.run("restore", file, "--replace", afresh=True)
    assert site.everything()["tables"]["studies.Study"][0][1] == "harbour"


def test_a_move_to_postgresql_sets_the_sqlite_site_aside(
    original, new_site, study, staff, tmp_path
):
    if connection.vendor != "postgresql":
        pytest.skip("needs PostgreSQL")
    original.run("backup", file := tmp_path / "b.zip")
    site, home = new_site(tmp_path / "site"), tmp_path / "site" / "home"
    site.run("restore", file)
    (home / "releases").mkdir(exist_ok=True)
    (home / "releases" / "later").write_text("made since the backup")
    with connection.cursor() as cursor:
        cursor.execute("CREATE DATABASE moved")
    moved = new_site(site.folder, DATABASE_URL="postgres:///moved")

    with closing(sqlite3.connect(home / "db.sqlite3")) as server:
        server.execute("PRAGMA journal_mode=WAL")
        server.execute("SELECT 1 FROM studies_study").fetchall()
        assert "in use. Stop the server" in moved.run("restore", file, fails=True)
    assert "What it replaced is in" in moved.run("restore", file)
    (aside,) = home.glob("replaced-*")
    assert all((aside / name).exists() for name in ("db.sqlite3", "secret-key", "releases/later"))
    assert "belongs to the PostgreSQL" in site.run("backup", tmp_path / "stale.zip", fails=True)

    astray = new_site(tmp_path / "astray", DATABASE_URL="postgres:///moved")
    for words in (["backup", tmp_path / "astray.zip"], ["admin", "list"], ["work"]):
        assert "has no secret key" in astray.run(*words, fails=True)
    moved.run("admin", "list")
