"""The demo's survey, open to respondents, with a past pilot, simulated events and quotas."""

from dataclasses import replace
from datetime import timedelta

from django.utils import timezone

from studies.models import Study, User
from surveys.models import Wave
from surveys.setup import links, strata, waves
from surveys.setup.links import Terms

QUOTAS = {
    "age": {"60+": 280},
    "gender": {"Non-binary": 40},
    "urbanicity": {"Rural": 150},
    "faith": {"Muslim": 200},
}


def add(study: Study, staff: dict[str, User]) -> None:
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
