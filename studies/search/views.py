"""Show what a search finds, as a page or as the list under the search box."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render

from studies import access
from studies.access import StaffRequest, staff_page
from studies.search import Hit, search
from studies.words import MOST_WORDS, Query

MOST_LISTED, MOST_SUGGESTED = 20, 4
# A long title is cut to about this many characters, around the first word that was sought.
_LONGEST_TITLE, _LEAD_IN = 200, 40


class SearchForm(forms.Form):
    q = forms.CharField(
        required=False,
        max_length=1_000,
        error_messages={
            "max_length": "Search for at most 1,000 characters.",
            "null_characters_not_allowed": "Search for letters or digits.",
        },
    )

    def clean_q(self) -> Query:
        query = Query.of(self.cleaned_data["q"])
        if query.typed and not query.words:
            raise forms.ValidationError("Search for letters or digits.")
        if len(query.words) > MOST_WORDS:
            raise forms.ValidationError(f"Search for at most {MOST_WORDS} words.")
        return query


@staff_page(access.SEE_STUDY)
def results(request: StaffRequest) -> HttpResponse:
    return render(request, "studies/search/results.html", _found(request, MOST_LISTED))


@staff_page(access.SEE_STUDY)
def suggestions(request: StaffRequest) -> HttpResponse:
    """Send the best few hits, for the script to show while someone types."""
    return render(request, "studies/search/suggestions.html", _found(request, MOST_SUGGESTED))


def _found(request: StaffRequest, most: int) -> dict[str, Any]:
    form = SearchForm(request.GET)
    query = form.cleaned_data["q"] if form.is_valid() else Query.of("")
    found = search(request, query, most)
    groups = [
        {
            "label": label,
            "hits": [(hit, _title(hit, query)) for hit in hits.best],
            "more": hits.more,
        }
        for label, hits in found.items()
        if hits.best
    ]
    return {
        "sought": form["q"].value() or "",
        "refusal": form["q"].errors,
        "groups": groups,
        "further": [hits.more for hits in found.values() if hits.more and not hits.best],
    }


def _title(hit: Hit, query: Query) -> list[tuple[str, bool]]:
    """Return the pieces of a hit's title, so cut that a word that was sought is in sight."""
    text = hit.title
    before, *rest = query.marked(text)
    if rest and len(before[0]) > _LONGEST_TITLE // 2:
        lead_in = before[0][-_LEAD_IN:].split(" ", 1)[-1]
        text = f"…{lead_in}{text[len(before[0]) :]}"
    return query.marked(text if len(text) <= _LONGEST_TITLE else f"{text[:_LONGEST_TITLE]}…")
