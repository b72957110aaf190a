"""The search index is rebuilt for a site of the first release, and survives a backup."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.fixtures import command_environment
from tests.released.test_stored_site import environment, put_in_postgresql  # noqa: F401

# Prints, for each item, whether a search for its id, text, options and kind finds it.
SEARCH = """
import json
from civiq.database import open_database
open_database()
from items.bank.search import Wanted, find
from studies.words import words_of
from items.models import Item
found = []
for item in Item.objects.select_related("study", "current_revision"):
    words = words_of(" ".join([item.code, item.revision.text, *item.revision.options]))
    found.append(list(find(item.study, Wanted(words, kind=item.kind)).items) == [item])
print(json.dumps(found))
"""


def python(site, *words):
    command = [sys.executable, *map(str, words)]
    done = subprocess.run(command, env=site, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def search(site):
    settings = {"DJANGO_SETTINGS_MODULE": "civiq.settings"}
    return json.loads(python(site | settings, "-c", SEARCH))


@pytest.fixture
def released(environment, shared_data, upgraded_home, tmp_path):  # noqa: F811
    if environment["DATABASE_URL"]:
        shutil.unpack_archive(shared_data.parent / "released/c562af1/site.zip", tmp_path / "home")
        put_in_postgresql(tmp_path / "home", environment)
    else:
        shutil.copytree(upgraded_home("c562af1"), tmp_path / "home")
    return environment


def test_every_item_is_found_after_the_migration(released):
    assert set(search(released)) == {True}


@pytest.mark.slow
def test_every_item_is_found_after_a_restore_on_either_engine(released, tmp_path):
    found = search(released)
    python(released, "-m", "civiq", "backup", tmp_path / "now.zip")
    (tmp_path / "copy").mkdir()
    on_sqlite = command_environment(tmp_path / "copy") | {"DATABASE_URL": ""}
    for site, flags in ((on_sqlite, []), (released, ["--replace"])):
        python(site, "-m", "civiq", "restore", tmp_path / "now.zip", *flags)
        assert search(site) == found == [True] * len(found)
