"""Tell which wordings and translations stand approved, and which no longer do."""

from collections.abc import Mapping

from items.models import Item
from items.translations import lookup
from studies.models import Study

# By an item's id, the key of its revision and then those of that revision's translations.
Approved = dict[str, list[int]]


def standing(study: Study) -> Approved:
    """Return the approved revision and translations of each approved item.

    An item that is back in review has no standing wording, even if it once had one.
    """
    items = study.items.filter(status=Item.Status.APPROVED)
    revisions = items.values_list("approved_revision", flat=True)
    languages = [lookup.approved(revisions, code) for code in study.other_languages]
    return {
        code: [revision, *(found[revision].pk for found in languages if revision in found)]
        for code, revision in items.values_list("code", "approved_revision")
    }


def lapsed(study: Study, released: Mapping[str, list[int]]) -> list[str]:
    """Return the ids of the items whose released wording or translation no longer stands."""
    now = standing(study)
    return [
        code
        for code, (revision, *translations) in released.items()
        if code not in now or now[code][0] != revision or set(translations) - set(now[code][1:])
    ]
