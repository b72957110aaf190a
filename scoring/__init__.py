"""Put a dataset to a model and score the replies. What `__all__` names is public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tabular.errors import InputError

if TYPE_CHECKING:
    from scoring.api import Incomplete, Scored, score

__all__ = ["Incomplete", "InputError", "Scored", "score"]


def __getattr__(name: str) -> Any:
    # The web process loads this package too, and must not pay for pandas.
    if name in __all__:
        return getattr(import_module("scoring.api"), name)
    raise AttributeError(f"module 'scoring' has no attribute {name!r}")
