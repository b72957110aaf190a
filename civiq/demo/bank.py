"""The demo's model-written items, approved by script."""

from pathlib import Path

from items.bank.exchange import import_items
from items.review import decisions
from studies.models import Study, User

ITEMS = Path(__file__).with_name("items.csv")
PROVENANCE = "Model-written; not reviewed by the community"
# Every tenth item is left in review, so that editors have something to try.
LEFT_IN_REVIEW = 10


def add(study: Study, staff: dict[str, User]) -> None:
    import_items(study=study, path=ITEMS, by=staff["demo-lead"])
    items = study.items.select_related("current_revision").order_by("pk")
    for number, item in enumerate(items, start=1):
        editors = [
            staff["demo-expert" if item.rules.needs_expert else "demo-editor-2"],
            staff["demo-editor"],
        ]
        turn, place = divmod(number, LEFT_IN_REVIEW)
        for editor in editors if place else editors[: turn % 2]:
            decisions.approve(revision=item.revision, by=editor)
