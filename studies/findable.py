"""The search finds pages, and for a lead the study's staff."""

from django.urls import reverse

from studies import access
from studies.access import StaffRequest
from studies.models import User
from studies.search import Hit, Hits, finder
from studies.search.pages import find_pages
from studies.words import Query

finder("Pages", rule=access.SEE_STUDY, order=0)(find_pages)


@finder("People", rule=access.MANAGE_STAFF, order=10)
def people(request: StaffRequest, query: Query, most: int) -> Hits:
    """Find the study's staff by name or role."""
    slug = request.study.slug
    roles: dict[User, list[str]] = {}
    for held in request.study.memberships.select_related("user").order_by("user__username", "role"):
        roles.setdefault(held.user, []).append(held.get_role_display())
    everyone = (
        Hit(
            person.username,
            reverse("staff-member", args=[slug, person.pk]),
            ", ".join(held),
            query.is_all_of(person.username),
        )
        for person, held in roles.items()
    )
    found = query.among((hit, f"{hit.title} {hit.note}") for hit in everyone)
    hits = sorted(found, key=lambda hit: not hit.is_exact)
    return Hits(
        hits[:most], Hit("All staff", reverse("staff", args=[slug])) if hits[most:] else None
    )
