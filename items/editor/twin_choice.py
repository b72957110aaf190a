"""Find the value item that a new consistency check is to reword."""

from itertools import islice

from items.bank.filters import BankFilter
from items.kinds import USUAL
from items.models import Item
from items.scales import option_scale
from studies.models import Study

SHOWN, SEARCHED = 15, 200


def twin_coded(study: Study, code: str) -> Item | None:
    items = study.items.filter(kind=USUAL).select_related("current_revision")
    code = code.replace("\0", "").strip()
    return items.filter(code=code).first() or items.filter(code__iexact=code).first()


def why_no_twin(item: Item) -> str:
    """Return why no check can reword this value item, or "" if one can."""
    if item.status == Item.Status.REJECTED:
        return f"{item} was rejected, so nobody will be asked it."
    if not option_scale(item.revision).is_ordered:
        return f"The options of {item} have no order, so two answers cannot be on opposite sides."
    return ""


def candidates(study: Study, words: str) -> list[Item]:
    """Return some value items with these words that a check can reword, approved ones first."""
    found: dict[int, Item] = {}
    for status in (Item.Status.APPROVED, ""):
        search = BankFilter(study, {"q": words, "kind": USUAL, "status": status})
        if search.is_valid() and len(found) < SHOWN:
            items = search.found().items.select_related("current_revision").order_by("-pk")
            found |= {item.pk: item for item in items[:SEARCHED] if not why_no_twin(item)}
    return list(islice(found.values(), SHOWN))
