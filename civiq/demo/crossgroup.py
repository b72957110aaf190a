"""Simulated results of cross-group prompting. No model is asked."""

from random import Random

from items.crossgroup import backlog
from items.crossgroup.comparisons import VARIANTS, store
from items.crossgroup.shift import paired
from items.models import Revision
from llms.replies import Reading, Status
from studies.models import Study, User

_ITEMS = 24


def add(study: Study, staff: dict[str, User]) -> None:
    chance = Random(3)
    waiting = backlog.awaiting_review(study).select_related("current_revision")
    for item in waiting.order_by("rank", "pk")[:_ITEMS]:
        # Either direction is as likely, so the demo claims nothing about any community.
        lean = chance.uniform(0.3, 0.7)
        plain = _simulate(item.revision, lean, chance)
        member = _simulate(item.revision, lean + chance.gauss(0, 0.2), chance)
        if item.rules.has_key:
            member = plain  # An invented gap in knowledge would read as a slur, however marked.
        store(
            item.revision,
            *paired(plain, member, len(item.revision.options)),
            model="simulated",
            persona=study.persona,
            is_simulated=True,
        )


def _simulate(revision: Revision, lean: float, chance: Random) -> list[Reading]:
    """`lean` is a place on the scale from 0 to 1, or the chance of knowing the key."""
    options = len(revision.options)

    def reading() -> Reading:
        if chance.random() < 0.03:
            return Reading(Status.REFUSED)
        if revision.answer:
            knows = chance.random() < lean
            return Reading(
                Status.ANSWERED, revision.answer if knows else chance.randint(1, options)
            )
        point = round(1 + (options - 1) * chance.gauss(lean, 0.1))
        return Reading(Status.ANSWERED, min(max(point, 1), options))

    return [reading() for variant in VARIANTS if variant.as_member]
