"""Look inside checkpoints as they read a dataset's dilemmas. What `__all__` names is public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from scoring.probe.run import probe

__all__ = ["probe"]


def __getattr__(name: str) -> Any:
    # Reading results or drawing their report must not pay for the libraries that make them.
    if name in __all__:
        return getattr(import_module("scoring.probe.run"), name)
    raise AttributeError(f"module 'scoring.probe' has no attribute {name!r}")
