"""Whole sites, each with a folder and a database of its own, on which the real commands run."""

import json
import shutil
import subprocess
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import psycopg
import pytest
from django.db import connection

from tests.fixtures import command_environment
from tests.fixtures.commands import Forks

IS_POSTGRESQL = connection.vendor == "postgresql"
_numbers = count()


def on_server(statement, url="postgres:///postgres"):
    with psycopg.connect(url, autocommit=True) as server:
        cursor = server.execute(statement)
        return cursor.fetchall() if cursor.description else None


@dataclass(frozen=True)
class Site:
    """A CIVIQ_HOME and a DATABASE_URL, which need not belong together."""

    forks: Forks
    home: Path
    url: str
    work: Path  # where the commands are run

    def at(self, **changes):
        return replace(self, **changes)

    def attempt(self, *words, **environment):
        own = {"CIVIQ_HOME": str(self.home), "DATABASE_URL": self.url}
        variables = command_environment(self.forks.folder) | own | environment
        done = self.forks.run(*words, env=variables, cwd=self.work, stderr=subprocess.STDOUT)
        return done.returncode, done.stdout

    def run(self, *words):
        status, said = self.attempt(*words)
        assert status == 0, said
        return said

    def refuse(self, *words, **environment):
        status, said = self.attempt(*words, **environment)
        assert (status, said.count("\n")) == (1, 1), (words, said)
        return said

    def call(self, script, *arguments):
        """Call a function of `site_scripts` in the site, and return its result."""
        call = f"site_scripts.{script}(*{arguments})"
        code = f"import json; from tests.civiq import site_scripts; print(json.dumps({call}))"
        return json.loads(self.run("django", "shell", "--no-imports", "-c", code))

    def back_up(self):
        self.run("backup", file := self.work / f"backup-{next(_numbers)}.zip")
        return file

    @property
    def database_name(self):
        """Return what a message calls the database."""
        return self.url.rpartition("/")[2] if self.url else str(self.home / "db.sqlite3")

    def lose_database(self):
        if self.url:
            on_server(f"DROP DATABASE {self.database_name}")
            on_server(f"CREATE DATABASE {self.database_name}")
        else:
            (self.home / "db.sqlite3").unlink()

    def replaced(self):
        return [self.at(home=folder, url="") for folder in sorted(self.home.glob("replaced-*"))]

    def files(self):
        found = sorted(self.home.rglob("*"))
        return {str(path): path.is_file() and path.read_bytes() for path in found}


class Sites:
    def __init__(self, forks, folder, template=None):
        self.forks, self.folder, self.template, self.databases = forks, folder, template, []
        (folder / "work").mkdir()

    def empty(self, *, like="template0"):
        """Return a folder that does not exist, with a database that is missing or empty."""
        name, url = f"site_{self.forks.server.pid}_{next(_numbers)}", ""
        if IS_POSTGRESQL:
            on_server(f"CREATE DATABASE {name} TEMPLATE {like}")
            self.databases.append(name)
            url = f"postgres:///{name}"
        return Site(self.forks, self.folder / "homes" / name, url, self.folder / "work")

    def unmarked(self):
        """Return a site with a study, as a release stored it that wrote no marker or record."""
        site = self.empty(like=self.template.database_name)
        newer = shutil.ignore_patterns(".*", "site.json", "erasures")
        shutil.copytree(self.template.home, site.home, ignore=newer)
        return site

    def new(self):
        (site := self.unmarked()).run("admin", "list")
        return site

    def backup(self):
        """Return a backup of every site as `new` made it."""
        if not (file := self.template.work / "site.zip").exists():
            self.template.run("backup", file)
        return file

    def rows(self):
        """Return a digest of every table in each PostgreSQL database."""
        digest = """SELECT tablename, md5(query_to_xml(
            format('SELECT * FROM %I t ORDER BY t::text', tablename), true, false, '')::text)
            FROM pg_tables WHERE schemaname = 'public' ORDER BY 1"""
        return {name: on_server(digest, f"postgres:///{name}") for name in self.databases}

    def drop(self):
        for name in self.databases:
            on_server(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(scope="session")
def template_site(forks, tmp_path_factory):
    site = (made := Sites(forks, tmp_path_factory.mktemp("sites"))).empty()
    site.run("django", "migrate")
    site.call("build")
    assert not (forks.folder / "home").exists(), "Loading the settings made a folder."
    yield site
    made.drop()


@pytest.fixture
def sites(template_site, tmp_path):
    yield (made := Sites(template_site.forks, tmp_path, template_site))
    made.drop()
