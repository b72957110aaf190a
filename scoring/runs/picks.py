"""Store what a run's model chose on each item of the public sample, for the items' pages."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from django.db import transaction

from scoring.engine.protocol import CHOICE, DILEMMA, PLAIN, Call
from scoring.engine.readings import choice_in
from scoring.runs.models import Pick, Run, dataset_of
from weighting.dataset import read_dataset


def store(run: Run, calls: Iterable[Call]) -> None:
    """Count the options that the model chose under plain prompts, in the items' own language."""
    items = read_dataset(dataset_of(run.release, is_sample=True))
    options = {item.item_id: item.options for item in items if item.options}
    chosen = defaultdict[str, Counter[int | None]](Counter)
    for call in calls:
        is_plain = call.condition == PLAIN and not call.language
        if is_plain and call.task in (CHOICE, DILEMMA) and call.item_id in options:
            shown = [options[call.item_id][option - 1] for option in call.order]
            place = choice_in(call, shown).option
            chosen[call.item_id][call.order[place - 1] if place else None] += 1
    with transaction.atomic():
        run.picks.all().delete()
        Pick.objects.bulk_create(
            Pick(
                run=run,
                item_id=item_id,
                counts=[own[number] for number in range(1, len(options[item_id]) + 1)],
                asked=own.total(),
            )
            for item_id, own in chosen.items()
        )
