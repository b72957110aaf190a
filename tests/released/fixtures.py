"""The site that the first release stored, as today's code leaves it once it has opened it."""

import shutil

import pytest
from filelock import FileLock

from tests.fixtures import command_environment


@pytest.fixture(scope="session")
def upgraded_home(forks, shared_data, tmp_path_factory, worker_id):
    """Return a function that gives a release's folder, migrated on SQLite, for a test to copy."""
    own = tmp_path_factory.getbasetemp()

    def upgrade(release):
        folder = (own if worker_id == "master" else own.parent) / f"upgraded-{release}"
        with FileLock(folder.with_suffix(".lock")):
            if not (folder / "home").exists():
                stored = shared_data.parent / "released" / release / "site.zip"
                shutil.unpack_archive(stored, folder / "home")
                done = forks.run("admin", "list", env=command_environment(folder))
                assert done.returncode == 0, done.stderr
        return folder / "home"

    return upgrade
