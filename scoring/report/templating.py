"""The templates of the report, compiled once for all the pages that a process draws."""

from functools import cache

from jinja2 import Template

from weighting.report.standalone import environment


@cache
def template(name: str) -> Template:
    return environment("scoring.report").get_template(name)
