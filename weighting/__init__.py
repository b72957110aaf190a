"""Weight a survey's respondents, and estimate the community's answers.

`weigh`, `Weighted` and `InputError` are public.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tabular.errors import InputError

if TYPE_CHECKING:
    from weighting.api import Weighted, weigh

__all__ = ["InputError", "Weighted", "weigh"]


def __getattr__(name: str) -> Any:
    # The web process loads this package too, and must not pay for pandas.
    if name in __all__:
        return getattr(import_module("weighting.api"), name)
    raise AttributeError(f"module 'weighting' has no attribute {name!r}")
