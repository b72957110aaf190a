"""Work out a respondent's coins from their finished blocks, whenever a page shows them."""

from typing import Any

from django.core.cache import cache
from django.urls import reverse

from coins.models import Venue
from coins.wallets import earnings
from studies.qr import qr_code
from surveys import finished_blocks
from surveys.models import Respondent
from surveys.respondent.visit import Visit
from surveys.setup.addresses import site_of

# An event's progress moves in steps, so that nobody can watch it tick as one person finishes.
PROGRESS_STEP = 10
PROGRESS_KEPT_SECONDS = 30


def wallet_of(visit: Visit, finished_blocks: int) -> dict[str, Any] | None:
    """Return what a page shows of someone's coins, or None if the study has none."""
    earned = earnings(visit.study, secret=visit.secret, finished_blocks=finished_blocks)
    if earned is None:
        return None
    desk = site_of(visit.request) + reverse("desk", args=[visit.study.slug])
    event = visit.link.event_id
    return {
        "earned": earned,
        "milestones": [(visit.voice.of(each.name), each.price) for each in earned.milestones],
        "qr": qr_code(f"{desk}#{earned.voucher.code}", label=visit.voice.say["wallet_code"]),
        "together": event
        and cache.get_or_set(f"progress:{event}", lambda: _progress(event), PROGRESS_KEPT_SECONDS),
    }


def _progress(event_id: int) -> dict[str, int | None]:
    blocks = sum(finished_blocks.by_person(Respondent.objects.filter(link__event=event_id)))
    goal = Venue.objects.filter(event=event_id).values_list("goal", flat=True).first()
    return {"blocks": blocks - blocks % PROGRESS_STEP, "goal": goal}
