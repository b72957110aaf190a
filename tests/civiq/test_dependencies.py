"""The runtime dependencies are exactly the libraries that the product uses."""

import re
import sys
import tomllib
from importlib.metadata import packages_distributions

import grimp
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from llms.local.extra import LIBRARIES
from tests.conftest import ROOT

# Django loads these by name: the middleware for static files, and the driver for PostgreSQL.
LOADED_BY_DJANGO = {"whitenoise", "psycopg"}
NEED_THE_EXTRA = ("llms.local.", "scoring.probe.")


def _names(requirements):
    return {canonicalize_name(Requirement(line).name) for line in requirements}


@pytest.fixture(scope="module")
def project():
    return tomllib.loads((ROOT / "pyproject.toml").read_text())


@pytest.fixture(scope="module")
def extra(project):
    return _names(project["project"]["optional-dependencies"]["local"])


@pytest.fixture(scope="module")
def ours(project):
    return project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]


@pytest.fixture(scope="module")
def graph(ours):
    return grimp.build_graph(*ours, include_external_packages=True, cache_dir=None)


def test_every_dependency_is_used_and_everything_imported_is_declared(project, extra, ours, graph):
    imported = {name.partition(".")[0] for name in graph.modules}
    providers = packages_distributions()
    used = {
        canonicalize_name(library)
        for name in imported - {*ours, *sys.stdlib_module_names}
        for library in providers.get(name, [name])
    }
    assert _names(project["project"]["dependencies"]) | extra == used | LOADED_BY_DJANGO


def test_only_the_code_for_checkpoints_imports_the_extra(extra, graph):
    importers = {each for name in extra for each in graph.find_modules_that_directly_import(name)}
    assert importers
    assert [each for each in importers if not each.startswith(NEED_THE_EXTRA)] == []


def test_the_check_for_the_extra_covers_all_its_libraries(extra):
    assert set(LIBRARIES) == extra


def test_the_plain_lock_file_has_neither_the_extra_nor_cuda(extra):
    locked = set(re.findall(r"^([\w-]+)==", (ROOT / "requirements.lock").read_text(), re.M))
    assert "django" in locked
    assert not locked & extra
    assert not [name for name in locked if re.match("nvidia|cuda|triton", name)]
