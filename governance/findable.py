"""The search finds the findings that are public or that wait for governance."""

from governance import access
from governance.findings import approved, services
from studies.access import StaffRequest
from studies.search import Hit, Hits, finder
from studies.words import Query


@finder("Findings", rule=access.SEE_RELEASES, order=50)
def findings(request: StaffRequest, query: Query, most: int) -> Hits:
    """Find the two newest releases' findings by their words in any language, or by item code."""
    standing = request.study.releases.filter(status__in=services.STANDING)
    hits = []
    for release in standing.only("study", "version", "status").order_by("-version")[:2]:
        for selection in filter(None, (approved.waiting(release), approved.public(release))):
            note = f"{release} · {selection.get_status_display()}"
            for each in selection.worded:
                sentences = (*each.words.values(), *each.drawn.values())
                if found := next(
                    (s for s in sentences if query.matches(f"{s} {each.item_id}")), ""
                ):
                    hits.append(Hit(found, selection.get_absolute_url(), note))
    return Hits(hits[:most])
