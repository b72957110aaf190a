"""Record ethics approval, and add, open, pause and close the waves that it allows."""

from dataclasses import dataclass
from datetime import date, timedelta

from django.db import transaction

from items import access as item_access
from studies import audit, closing
from studies.access import Rule
from studies.errors import Refused
from studies.models import Study, User
from surveys import access, sql
from surveys.assignment import leases
from surveys.kinds import FIELDED
from surveys.models import Consent, EthicsApproval, Lease, Wave
from tabular.label_match import fold

RENEWAL_NOTICE = timedelta(days=30)


@dataclass(frozen=True)
class Need:
    """Hold one condition for opening a wave, and the page on which it is met."""

    task: str
    is_met: bool
    url_name: str
    rule: Rule  # of that page


@dataclass(frozen=True)
class Standing:
    approval: EthicsApproval | None  # the latest
    has_lapsed: bool
    lapses_soon: bool


def current_approval(study: Study) -> EthicsApproval | None:
    """Return the latest ethics approval, if it is in force.

    Only the latest counts, so a new record renews, corrects or ends an approval.
    """
    latest = _latest_approval(study)
    has_lapsed = latest and latest.expires_on and latest.expires_on < study.today()
    return None if has_lapsed else latest


def standing(study: Study) -> Standing:
    """Return the latest ethics approval, and whether it has lapsed or soon will."""
    if approval := current_approval(study):
        soon = study.today() + RENEWAL_NOTICE
        return Standing(approval, False, bool(approval.expires_on and approval.expires_on <= soon))
    lapsed = _latest_approval(study)
    return Standing(lapsed, lapsed is not None, False)


def checklist(study: Study) -> list[Need]:
    """Return the conditions for opening a wave, met or not."""
    has_approval = current_approval(study) is not None
    has_consent = Consent.published(study).exists()
    has_items = study.tallies.filter(is_live=True, kind__in=FIELDED).exists()
    return [
        Need("Record the ethics board’s approval.", has_approval, "consent", access.SEE_SURVEY),
        Need("Record the consent text.", has_consent, "consent", access.SEE_SURVEY),
        Need("Have two editors approve at least one item.", has_items, "bank", item_access.READ),
    ]


def obstacles(study: Study) -> list[str]:
    """Return what has to happen before any wave can open."""
    return [need.task for need in checklist(study) if not need.is_met]


@transaction.atomic
def add_wave(*, study: Study, name: str, is_pilot: bool, by: User | None) -> Wave:
    access.OPEN_SURVEY.require(by, study)
    sql.lock_survey(study.pk)
    closing.require_open(study)
    for wave in study.waves.all():
        if (wave.name, wave.is_pilot, wave.state) == (name, is_pilot, Wave.State.READY):
            return wave
        if fold(wave.name) == fold(name):
            raise Refused(f"There is already a wave called {wave}. Choose another name.")
    wave = study.waves.create(name=name, is_pilot=is_pilot)
    audit.record("wave.added", wave, study=study, by=by, kind="pilot" if is_pilot else "main")
    return wave


@transaction.atomic
def record_approval(
    *,
    study: Study,
    board: str,
    reference: str,
    approved_on: date,
    expires_on: date | None = None,
    by: User | None,
) -> EthicsApproval:
    """Record an ethics approval, whose last day then holds for every wave."""
    access.RECORD_ETHICS.require(by, study)
    sql.lock_survey(study.pk)
    if approved_on > study.today():
        raise Refused("The approval’s date is in the future. Record it once it has been given.")
    if expires_on and expires_on < approved_on:
        raise Refused("The approval expires before it was given. Check both dates.")
    facts = {"board": board, "reference": reference, "approved_on": approved_on}
    same = study.ethics_approvals.filter(**facts, expires_on=expires_on).order_by("pk").last()
    if same and same == _latest_approval(study):
        return same
    approval = study.ethics_approvals.create(**facts, expires_on=expires_on, recorded_by=by)
    study.waves.update(approved_until=expires_on)
    audit.record("ethics.recorded", approval, study=study, by=by)
    return approval


@transaction.atomic
def set_state(*, wave: Wave, state: Wave.State, by: User | None) -> None:
    """Open, pause or close a wave. Closing is final, and ends the leases of its blocks."""
    study = wave.study
    access.OPEN_SURVEY.require(by, study)
    sql.lock_survey(study.pk)
    wave.refresh_from_db(fields=["state"])
    if wave.state == state:
        return
    if wave.state == Wave.State.CLOSED:
        raise Refused(f"{wave} is closed for good. Add a new wave to go on.")
    if state == Wave.State.READY or (state, wave.state) == (Wave.State.PAUSED, Wave.State.READY):
        raise Refused(f"{wave} can be opened, then paused or closed.")
    if state == Wave.State.OPEN:
        if needs := obstacles(study):
            raise Refused(f"{wave} cannot open yet. {' '.join(needs)}")
        approval = current_approval(study)
        wave.approved_until = approval.expires_on if approval else None
    if state == Wave.State.CLOSED:
        for block_id in Lease.objects.filter(block__wave=wave).values_list("block", flat=True):
            leases.end(block_id, is_finished=False)
    wave.state = state
    wave.save()
    audit.record(f"wave.{'opened' if state == 'open' else state}", wave, study=study, by=by)


def _latest_approval(study: Study) -> EthicsApproval | None:
    return study.ethics_approvals.order_by("pk").last()
