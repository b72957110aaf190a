from typing import Any

from items import access
from items.models import Item
from items.review.aids import aid
from items.translations import languages
from items.translations.models import Translation
from studies import navigation
from studies.access import StaffRequest
from studies.models import Role

navigation.add_tab(
    "Translations",
    "translations",
    section="Review",
    rule=access.READ,
    order=32,
    hidden_from=[Role.GOVERNANCE],
)


@aid("items/translations/aid.html", order=50)
def translations(request: StaffRequest, item: Item) -> dict[str, Any] | None:
    offered = languages.of(request.study)
    if not offered:
        return None
    rows = Translation.objects.filter(revision__item=item).select_related("approval")
    latest = {row.language: row for row in rows.order_by("revision__number", "number")}
    if not item.rules.is_translated or (not latest and item.status != Item.Status.APPROVED):
        return None
    return {"languages": [(language, latest.get(language.code)) for language in offered]}
