"""Find the modules of a package that has one for each kind of item."""

from importlib import import_module
from pkgutil import iter_modules
from typing import Any

_NOT_KINDS = ("base", "registry")


def modules_in(package: str) -> list[str]:
    """Return the names of the package's modules for kinds, without importing them."""
    found = iter_modules(import_module(package).__path__)
    return [module.name for module in found if module.name not in _NOT_KINDS]


def declared_in(package: str, name: str) -> list[Any]:
    """Return what each of those modules declares as `name`. One that lacks it is an error."""
    return [getattr(import_module(f"{package}.{each}"), name) for each in modules_in(package)]
