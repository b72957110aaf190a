"""An open survey with the preset's eleven strata, as many items as wanted, and coins."""

import random
from decimal import Decimal
from typing import Any

from django.db import transaction
from django.db.models import F

from civiq import presets
from civiq.presets.apply import create_study
from coins import rules
from items.models import Item, Revision
from studies.accounts import staff
from studies.models import Role, Study
from surveys.assignment.models import Tally
from surveys.models import Link, Wave
from surveys.setup import waves

PRESET = presets.load("black-us-adults")
SCALE = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
WORDS = [word for word in PRESET.consent.lower().split() if word.isalpha()]


def question(number: int, kind: str = "") -> dict[str, Any]:
    """Random words at an item's usual length. Value and knowledge items take turns."""
    rng, kind = random.Random(number), kind or ("knowledge" if number % 2 else "value")
    own = [" ".join(["Option", letter, *rng.sample(WORDS, 3)]) for letter in "ABCD"]
    return {
        "kind": kind,
        "text": f"Item {number}: {' '.join(rng.sample(WORDS, 16))}.",
        "options": own if kind == "knowledge" else SCALE,
    }


@transaction.atomic
def open_survey(slug: str, *, items: int | list[str], checks: int = 0, seed: int = 0) -> Link:
    """`items` is a count or their kinds, and `checks` is how many there are of each kind.

    An item's code is its number.
    """
    study = create_study(slug=slug, preset=PRESET)
    kinds = [""] * items if isinstance(items, int) else [*items]
    kinds += ["attention", "consistency"] * checks
    _approve(study, [question(number, kind) for number, kind in enumerate(kinds)], seed)
    waves.record_approval(
        study=study, board="None", reference="0", approved_on=study.today(), by=None
    )
    waves.set_state(wave=study.waves.get(), state=Wave.State.OPEN, by=None)
    return Link.objects.select_related("wave__study__survey").get(slug=slug)


@transaction.atomic
def pay_coins(study: Study) -> None:
    """With coins, every thanks page also shows the balance and the next reward."""
    lead = staff.add(study=study, username=f"{study.slug}-lead", roles=[Role.LEAD], by=None)
    rules.set_rules(study=study, per_block=10, cap=100, scope="study", alternative="", by=lead)
    rewards = [
        rules.set_reward(study=study, name=f"Prize {n}", price=30 * n, cost=Decimal(n), by=lead)
        for n in (1, 2, 3)
    ]
    venue = rules.open_venue(study=study, event=None, by=lead)
    rules.equip(venue=venue, supplied=dict.fromkeys(rewards, 100), budget=Decimal(1000), by=lead)
    rules.start(study=study, by=lead)


def _approve(study: Study, questions: list[dict[str, Any]], seed: int) -> None:
    """In bulk, since review is not what is measured."""
    items = Item.objects.bulk_create(
        Item(study=study, code=str(number), kind=each["kind"])
        for number, each in enumerate(questions)
    )
    revisions = Revision.objects.bulk_create(
        Revision(
            item=item,
            number=1,
            text=each["text"],
            options=each["options"],
            answer=1 if item.kind in ("knowledge", "attention") else None,
        )
        for item, each in zip(items, questions, strict=True)
    )
    first, second = (
        staff.add(study=study, username=f"{study.slug}-{n}", roles=[Role.EDITOR], by=None)
        for n in (1, 2)
    )
    wording = F("pk") + (revisions[0].pk - items[0].pk)
    study.items.update(
        status=Item.Status.APPROVED,
        lane=Item.Lane.NOBODY,
        current_revision=wording,
        approved_revision=wording,
        first_editor=first,
        second_editor=second,
    )
    rewordings = study.items.filter(kind="consistency")
    values = [item for item in items if item.kind == "value"]
    for check, twin in zip(rewordings, values, strict=False):
        rewordings.filter(pk=check.pk).update(twin=twin)
    rng = random.Random(seed)
    Tally.objects.bulk_create(
        Tally(revision=r, item=i, study=study, kind=i.kind, is_live=True, turn=rng.random())
        for i, r in zip(items, revisions, strict=True)
    )
