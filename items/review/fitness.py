"""Say why a wording may not be approved, whoever is asked to approve it."""

from items.models import Item
from items.twins import scale_mismatch
from items.wording import Wording, options_fault


def why_unfit(item: Item, wording: Wording | None = None) -> str:
    """Return why the item may not be approved, and what to do about it, or "" if it may be.

    `wording` is an edit that would take the place of its present wording.
    """
    wording = wording or item.revision.wording
    if wording.options and (fault := options_fault(wording.options)):
        return f"{fault} Revise the item, or reject it."
    if item.rules.has_key and not 1 <= (wording.answer or 0) <= len(wording.options):
        return "No option is marked as the key. Revise the item, or reject it."
    if item.twin_id is None:
        return ""
    # The twin is read afresh, since it may have changed since the check was loaded.
    twin = Item.objects.select_related("current_revision").get(pk=item.twin_id)
    return why_unpaired(wording, twin)


def why_unpaired(wording: Wording, twin: Item | None) -> str:
    """Return why a check in this wording cannot be compared with its twin, or "" if it can."""
    if twin is None:
        return ""
    if twin.status == Item.Status.REJECTED:
        return f"Its twin, {twin}, was rejected. Reject this check too, or have the twin reopened."
    if not (mismatch := scale_mismatch(wording, twin.revision)):
        return ""
    if twin.revision.scale and twin.revision.scale.is_ordered:
        return f"{mismatch} Revise the check, and give it the options of {twin}."
    return f"{mismatch} Give {twin} a scale, or reject this check."
