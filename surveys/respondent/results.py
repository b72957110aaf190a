"""Lead a respondent who has nothing left to answer to the study's public results.

Someone who can still answer is not led there, since the results would sway their answers.
"""

from collections.abc import Callable
from dataclasses import dataclass

from django.http import HttpRequest
from django.utils.safestring import SafeString

from studies.models import Study
from studies.qr import qr_code
from studies.site_address import site_of

# Given a study and a language, this returns the path of its results, or "" while it has none.
Finder = Callable[[Study, str], str]

_finders: list[Finder] = []


@dataclass(frozen=True)
class Results:
    """Hold the address of the results, which is the same for everyone who reads one language."""

    path: str
    address: str

    def qr(self) -> SafeString:
        return qr_code(self.address, label=self.address)


def finder(find: Finder) -> Finder:
    """Register the function with which a higher package says where a study's results are."""
    _finders.append(find)
    return find


def results_of(request: HttpRequest, study: Study, language: str) -> Results | None:
    """Return where the study's results are, if any are public."""
    for find in _finders:
        if path := find(study, language):
            return Results(path, site_of(request) + path)
    return None
