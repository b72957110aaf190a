"""Render the templates of respondents' pages, which are written in Jinja.

Django's own engine, which the rest of the site uses, takes several times as long over a block.
"""

from collections.abc import MutableMapping
from functools import cache, partial
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import quote

from django.conf import settings
from django.contrib.humanize.templatetags.humanize import intcomma
from django.http import HttpRequest
from django.middleware.csrf import get_token
from django.templatetags.static import static
from django.urls import reverse
from django.utils.html import linebreaks
from django.utils.text import capfirst
from jinja2 import ChainableUndefined, Environment, FileSystemLoader
from markupsafe import Markup

from surveys.language.tags import said
from surveys.language.voice import fill


class _Environment(Environment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        """Look in a dictionary first. Most of a page is phrases, and each would raise an error."""
        if type(obj) is dict and attribute in obj:
            return obj[attribute]
        try:
            return getattr(obj, attribute)
        except AttributeError:
            return super().getattr(obj, attribute)

    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        """Return a plain dictionary. Each `include` copies it, which is slow for a `ChainMap`."""
        return dict(super().make_globals(d))


def render(request: HttpRequest, template: str, context: dict[str, Any]) -> str:
    """Return the HTML of a template, in which every value is escaped."""
    return environment().get_template(template).render(context | {"request": request})


@cache
def environment() -> Environment:
    """Return the engine, with the filters and functions that these templates may use."""
    engine = _Environment(
        loader=FileSystemLoader(_folder()),
        autoescape=True,
        auto_reload=False,
        cache_size=-1,  # The templates are few, and a cache with no limit needs no lock.
        undefined=ChainableUndefined,
    )
    engine.filters |= {
        "static": static,  # As a filter, it is worked out once, when the template is compiled.
        "said": said,
        "intcomma": intcomma,
        "capfirst": capfirst,
        "quoted": partial(quote, safe=""),
        "linebreaks": lambda text: Markup(linebreaks(text, autoescape=True)),
    }
    engine.globals = {
        "fill": fill,
        "url": reverse,
        "csrf_field": csrf_field,
        "query_with": _query_with,
    }
    return engine


@cache
def edition() -> str:
    """Return a digest that changes when an upgrade changes any of the respondents' templates."""
    paths = sorted((_folder() / "surveys" / "respondent").rglob("*.html"))
    return sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()


def _folder() -> Path:
    engines: Any = settings.TEMPLATES
    return Path(engines[0]["DIRS"][0])


def csrf_field(request: HttpRequest) -> Markup:
    """Return the hidden field of a form. All the pages of one reply share one token."""
    if "civiq.csrf_field" not in request.META:
        field = Markup('<input type="hidden" name="csrfmiddlewaretoken" value="{}">')
        request.META["civiq.csrf_field"] = field.format(get_token(request))
    return request.META["civiq.csrf_field"]


def _query_with(request: HttpRequest, **changes: str) -> str:
    query = request.GET.copy()
    for name, value in changes.items():
        query[name] = value
    return f"?{query.urlencode()}"
