"""Build the demo's open survey, with a past pilot, simulated events, a drawn sample and wallets."""

import random
import tomllib
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import pandas as pd
from django.db import transaction
from django.utils import timezone

from civiq.demo import DATA
from coins import door, ledger, rules
from coins.vouchers import Voucher
from studies.keys import random_key
from studies.models import Study, User
from surveys.dashboard import tasks
from surveys.language import phrases
from surveys.models import Link, Wave
from surveys.sampling import draws, frame_subprocess, frames
from surveys.sampling.allocation import FrameStratum, allocate
from surveys.setup import consent, links, strata, waves
from surveys.setup.links import Terms
from tabular.writer import write_table

# The plan sets the other quotas. It knows no share for this level.
QUOTAS = {"gender": {"Non-binary": 40}}

PEOPLE_IN_FRAME = 2400
INVITED = 300
DRAW_SEED = 20
OVERSAMPLED = "West"

# Price in coins, and cost.
REWARDS = {"Sticker pack": (10, 1), "Tote bag": (30, 6), "Grocery gift card": (80, 20)}
PHOTO_ID_ALTERNATIVE = (
    "A letter or card from a partner organization. Type their full name and birth date."
)
VISITORS_A_VENUE = 12


def add_waves(study: Study, staff: dict[str, User]) -> None:
    """Record an approval, close a pilot, and open the main wave with its links and quotas."""
    lead, main = staff["demo-lead"], study.waves.get()
    waves.record_approval(
        study=study,
        board="No real board: this is the demo",
        reference="DEMO",
        approved_on=timezone.localdate() - timedelta(30),
        by=staff["demo-governance"],
    )
    pilot = waves.add_wave(study=study, name="Pilot", is_pilot=True, by=lead)
    links.add_link(wave=pilot, terms=Terms("Pilot invitations"), slug="demo-pilot", by=lead)
    for wave, state in ((pilot, "open"), (pilot, "closed"), (main, "open")):
        waves.set_state(wave=wave, state=Wave.State(state), by=lead)
    _add_links(main, staff["demo-field"])
    _set_quotas(study, staff["demo-researcher"])


def _add_links(wave: Wave, by: User) -> None:
    links.edit_link(link=wave.links.get(), terms=Terms("Open link"), by=by)
    fair, evening = (
        links.save_event(
            study=wave.study,
            name=name,
            place="No real place",
            held_on=timezone.localdate() + timedelta(days),
            by=by,
        )
        for name, days in (("Simulated street fair", 0), ("Simulated library evening", -7))
    )
    for slug, terms in {
        "demo-fair": Terms("Fair poster", fair.pk, cap=300),
        "demo-tablet": Terms("Fair tablet", fair.pk, is_shared=True),
        "demo-library": Terms("Library poster", evening.pk),
    }.items():
        links.add_link(wave=wave, terms=terms, slug=slug, by=by)


def _set_quotas(study: Study, by: User) -> None:
    for stratum in study.strata.filter(name__in=QUOTAS):
        plan, wanted = strata.Plan.of(stratum), QUOTAS[stratum.name]
        levels = tuple(replace(level, quota=wanted.get(level.label)) for level in plan.levels)
        strata.edit_stratum(stratum=stratum, plan=replace(plan, levels=levels), by=by)


def add_spanish(study: Study, staff: dict[str, User]) -> None:
    spanish = tomllib.loads((DATA / "language.toml").read_text("utf-8"))
    latest = study.consents.latest()
    consent.publish(
        study=study,
        text=latest.text,
        translations={"es": spanish["consent"].strip()},
        key_points={"es": spanish["key_points"]},
        seen=latest.version,
        by=staff["demo-governance"],
    )
    phrases.translate(study=study, language="es", words=spanish["phrases"], by=staff["demo-editor"])


def add_drawn_sample(study: Study, staff: dict[str, User]) -> None:
    levels = list(study.strata.get(name="region").levels.all())
    shares = [level.percent for level in levels]
    labels = [level.label for level in levels]
    regions = random.Random(DRAW_SEED).choices(labels, shares, k=PEOPLE_IN_FRAME)
    ids = [f"simulated-{n}" for n in range(PEOPLE_IN_FRAME)]
    rows = pd.DataFrame({"id": ids, "region": regions})
    with TemporaryDirectory() as scratch:
        path = Path(scratch) / "simulated.csv"
        write_table(rows, path)
        census = frames.count(path=path, name=path.name, id_columns=["id"], columns=["region"])
        strata = [
            FrameStratum(label, people, factor=2 if label == OVERSAMPLED else None)
            for label, people in zip(census.labels, census.people, strict=True)
        ]
        order = draws.Order(
            wave=Link.objects.get(slug=study.slug).wave,
            name="Drawn from a simulated frame",
            census=census,
            allocation=allocate(strata, INVITED),
            seed=DRAW_SEED,
            nonce=uuid4(),
            site="",
        )
        draws.draw(
            order=order,
            path=path,
            name=path.name,
            run=frame_subprocess.here,
            by=staff["demo-researcher"],
        )


def add_dashboard(study: Study, staff: dict[str, User]) -> None:
    tasks.refresh(study)


def add_coins(study: Study, staff: dict[str, User]) -> None:
    """Start the coins, and stock the desks."""
    lead = staff["demo-lead"]
    rules.set_rules(
        study=study, per_block=10, cap=100, scope="study", alternative=PHOTO_ID_ALTERNATIVE, by=lead
    )
    rewards = [
        rules.set_reward(study=study, name=name, price=price, cost=Decimal(cost), by=lead)
        for name, (price, cost) in REWARDS.items()
    ]
    venues = [rules.open_venue(study=study, event=e, by=lead) for e in (*study.events.all(), None)]
    for venue in venues:
        limits = {"capacity": 400, "goal": 2000} if venue.event else {}
        supplied = dict(zip(rewards, (200, 80, 40), strict=True))
        rules.equip(venue=venue, supplied=supplied, budget=Decimal(1500), by=lead, **limits)
    rules.start(study=study, by=lead)


@transaction.atomic
def add_visitors(study: Study, staff: dict[str, User]) -> None:
    """Let simulated visitors in at the door, and hand them rewards."""
    volunteer, rng = staff["demo-field"], random.Random(5)
    rewards, venues = list(study.rewards.order_by("pk")), list(study.venues.order_by("pk"))
    for number, venue in enumerate(venues * VISITORS_A_VENUE):
        voucher = Voucher.of(study, secret=f"simulated {number}", total=10 * rng.randint(1, 10))
        if venue.event:
            door.admit(voucher=voucher, venue=venue, nonce=random_key(), by=volunteer)
        ledger.redeem(
            voucher=voucher,
            reward=[each for each in rewards if each.price <= voucher.total][-1],
            shown=ledger.Identity(f"SIMULATED {number}"),
            venue=venue,
            nonce=random_key(),
            by=volunteer,
        )
