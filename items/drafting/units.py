"""Take a unit of work for a run, and store what came of it in one transaction."""

from collections import Counter
from dataclasses import dataclass, replace
from enum import Enum, auto

from django.db import transaction

from items.drafting.models import Fault, Run, Unit
from items.drafting.orders import Order
from items.drafting.steps import Kept, Step, stretch
from items.drafting.usable_wordings import KnownTexts
from llms.client import Reply, Request
from llms.models import StoredEndpoint
from studies.models import Study

_MOST_TEXTS = 20


class Untaken(Enum):
    FINISHED = auto()
    BUSY = auto()


@dataclass(frozen=True)
class Call:
    step: Step
    unit: Unit  # as it was when the call was made
    request: Request


class Ledger:
    """Takes units for one run, and stores their replies."""

    def __init__(self, run: Run, order: Order, endpoint: StoredEndpoint) -> None:
        self._run, self._order, self._endpoint = run, order, endpoint
        self._known = KnownTexts(run.study)
        self._known.catch_up()  # The long first read holds no lock.

    @transaction.atomic
    def take(self, step: Step) -> Call | Untaken:
        units = Unit.objects.select_for_update()
        unit, _ = units.get_or_create(model=self._endpoint.model, **step.key())
        if not self._wanted(step, unit) or step.is_moot(unit):
            return Untaken.FINISHED
        if unit.asker and unit.asker != self._run and unit.asker.job.is_held:
            return Untaken.BUSY
        request = self._request(step, unit)
        unit.asker = self._run
        unit.save(update_fields=["asker"])
        return Call(step, unit, request)

    @transaction.atomic
    def store(self, call: Call, reply: Reply) -> tuple[Kept, int]:
        """Store a reply, and return what it gave and how much its unit is still to give."""
        Study.lock(self._run.study_id)
        run = Run.objects.select_for_update().get(pk=self._run.pk)
        unit = Unit.objects.select_for_update().get(pk=call.unit.pk)
        kept = Kept()
        # Otherwise another run took this one for dead, and has stored its own reply.
        if unit.replies == call.unit.replies:
            if reply.filtered:
                run.filtered.append(call.step.name(unit))
            else:
                kept = call.step.keep(reply, unit, self._run, self._known)
                run.usable_replies += bool(kept.count)
                run.barren_replies = 0 if kept.count else run.barren_replies + 1
            _note(unit, reply, kept, call.step)
            run.items.add(*kept.drafts)
            run.drafts += len(kept.drafts)
            run.misquotes += sum(item.revision.misquotes for item in kept.drafts)
            run.faults = Counter(run.faults) + kept.faults
            if unit.drafts < call.step.share and not self._wanted(call.step, unit):
                call.step.give_up(unit, run)
        run.save()
        return kept, self._wanted(call.step, unit)

    def _wanted(self, step: Step, unit: Unit) -> int:
        return 0 if unit.is_spent(self._order.tries) else max(step.share - unit.drafts, 0)

    def _request(self, step: Step, unit: Unit) -> Request:
        request = step.request(self._run.study, unit)
        allowed = request.max_tokens + self._order.reasoning_tokens
        # A repeat of a call finds its reply in the cache; a further try has another seed.
        return replace(
            request,
            id=str(unit.pk),
            seed=(request.seed or 0) + unit.replies + 1,
            max_tokens=allowed * stretch(unit),
        )


def _note(unit: Unit, reply: Reply, kept: Kept, step: Step) -> None:
    unit.texts = list(dict.fromkeys([*unit.texts, *kept.texts]))[-_MOST_TEXTS:]
    unit.asker = None
    unit.replies += 1
    unit.drafts += kept.count
    unit.failures += kept.count < step.asked(reply.request)
    unit.is_filtered = reply.filtered
    unit.cut_short += kept.faults[Fault.CUT_SHORT]
    unit.save()
