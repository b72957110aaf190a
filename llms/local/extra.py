"""Check that the optional libraries for checkpoints are installed, without importing them."""

from importlib.util import find_spec

from tabular.errors import UserError

LIBRARIES = ("torch", "transformers", "peft", "psutil")


class MissingExtra(UserError):
    """The work needs `civiq[local]`, which is not installed."""


def require() -> None:
    """Raise MissingExtra, which says how to install the libraries, unless they are all here."""
    if missing := [name for name in LIBRARIES if not find_spec(name)]:
        raise MissingExtra(
            f"Running a checkpoint needs the extra civiq[local] (missing: {', '.join(missing)}); "
            "in civiq’s folder, run `pip install '.[local]'` or `uv tool install '.[local]'`."
        )
