"""Give each step in the editor an address, so that the browser's Back and Reload keep the work.

A browser cannot go back to the answer to a form that it may not store. So the form is kept in the
person's session, and the page is drawn from there.
"""

import secrets

from django.http import HttpRequest, QueryDict

from governance.releases.models import Release

KEPT = 20
LONGEST = 20_000  # characters of a form, since every request reads the session
_KEY = "findings_steps"


def keep(request: HttpRequest, release: Release) -> str | None:
    """Keep the posted form and return its step's name, or None if it is too long to keep."""
    form = request.POST.copy()
    form.pop("csrfmiddlewaretoken", None)
    if len(text := form.urlencode()) > LONGEST:
        return None
    name = secrets.token_hex(6)
    request.session[_KEY] = [*request.session.get(_KEY, []), [release.pk, name, text]][-KEPT:]
    return name


def form_of(request: HttpRequest, release: Release, name: str) -> QueryDict:
    """Return the form of a step, which is empty if it is no longer kept."""
    kept = request.session.get(_KEY, [])
    return QueryDict(next((text for *step, text in kept if step == [release.pk, name]), ""))
