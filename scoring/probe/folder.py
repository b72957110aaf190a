"""The folder that `civiq probe` leaves."""

import os
from pathlib import Path

from scoring.probe.report import page
from scoring.probe.results import Results
from tabular.atomic_files import staged_folder
from tabular.errors import InputError

RESULTS, REPORT = "probe.json", "report.html"


def require_free(folder: Path, *, overwrite: bool) -> None:
    """Refuse, before any work is done, a folder that could not or should not take the results."""
    nearest = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, but the output needs a folder.")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"{folder} cannot be written; name another folder.")
    held = [name for name in (RESULTS, REPORT) if (folder / name).exists()]
    if held == [REPORT]:
        # `civiq score` and `civiq weigh` give their reports this name too.
        raise InputError(f"{folder} holds a {REPORT} that is not a probe’s; name another folder.")
    if held and not overwrite:
        raise InputError(
            f"{folder} already holds a probe. Name another folder, or replace it with --overwrite "
            "(in Python, overwrite=True)."
        )


def write(results: Results, folder: Path) -> None:
    with staged_folder(folder) as staged:
        (staged / RESULTS).write_text(results.to_json(), encoding="utf-8")
        (staged / REPORT).write_text(page.render(results), encoding="utf-8")
