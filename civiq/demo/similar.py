"""Model-written drafts that repeat items of the demo, compared by spelling."""

from dataclasses import replace

from items.new_items import NewItem, add_items
from items.similar.models import Method
from items.similar.pairs import find_pairs
from studies.models import Study, User

REPEATS = {
    "V003": "Any reparations program should include Black immigrants.",
    "V027": "Cities should limit rent increases, even if fewer apartments are built.",
    "V036": "Police officers should be required to live in the city that they serve.",
    "K015": "Who wrote the 1937 novel Their Eyes Were Watching God?",
}


def add(study: Study, staff: dict[str, User]) -> None:
    new = [
        NewItem(
            item.kind,
            replace(item.revision.wording, text=REPEATS[item.code]),
            topic=item.topic,
            provenance=item.provenance,
        )
        for item in study.items.filter(code__in=REPEATS).order_by("pk")
    ]
    add_items(study=study, new=new, by=staff["demo-lead"])
    find_pairs(study, Method.SPELLING)
