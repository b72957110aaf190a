"""Set up the templates and the content policy that all self-contained HTML reports share."""

import hashlib
from base64 import b64encode
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

from tabular.plurals import counted

if TYPE_CHECKING:
    from jinja2 import Environment

SCRIPT = "".join(
    (files("weighting.report") / name).read_text("utf-8") for name in ("modelled.js", "browse.js")
)
SCRIPT_SOURCE = f"'sha256-{b64encode(hashlib.sha256(SCRIPT.encode()).digest()).decode()}'"


@cache
def environment(package: str) -> "Environment":
    """Return the Jinja environment of a report.

    Templates come from `package`, and may include this one's styles and charts.
    """
    from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

    from weighting.report.figure_cells import change

    made = Environment(
        loader=ChoiceLoader([PackageLoader(name, ".") for name in (package, "weighting.report")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.globals.update(counted=counted)
    made.filters.update(
        percent=lambda share: f"{share:.1%}",
        points=lambda share: f"{share * 100:.1f}",
        change=change,
        whole=lambda number: f"{number:,.0f}",
    )
    return made
