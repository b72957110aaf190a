"""The runtime dependencies are exactly the libraries that the product uses."""

import sys
import tomllib
from importlib.metadata import packages_distributions

import grimp
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.conftest import ROOT

# Django loads these by name: the middleware for static files, and the driver for PostgreSQL.
LOADED_BY_DJANGO = {"whitenoise", "psycopg"}


def test_every_dependency_is_used_and_everything_imported_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    ours = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    graph = grimp.build_graph(*ours, include_external_packages=True, cache_dir=None)
    imported = {name.partition(".")[0] for name in graph.modules}
    providers = packages_distributions()
    used = {
        canonicalize_name(library)
        for name in imported - {*ours, *sys.stdlib_module_names}
        for library in providers.get(name, [name])
    }
    declared = {
        canonicalize_name(Requirement(line).name) for line in project["project"]["dependencies"]
    }
    assert declared == used | LOADED_BY_DJANGO
