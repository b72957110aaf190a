"""Add an outlet, have it checked, or remove it."""

from datetime import date

from django.db import transaction

from items import access
from items.sources import addresses
from items.sources.models import Arrival, Outlet
from items.sources.outlets import matches
from items.sources.tasks import check_outlet
from studies import audit
from studies.errors import Refused
from studies.models import Job, Study, User
from tabular.errors import InputError


def whole_address(typed: str) -> str:
    """Return an outlet's address as a URL. People mostly type it without https://."""
    typed = typed.strip()
    if typed.lower().startswith("feed://"):
        typed = typed[len("feed://") :]
    if len(typed.split()) > 1 and "/" not in typed:
        raise InputError("Give the outlet’s web address, such as example.org, and not its name.")
    return addresses.without_tracking(typed if "://" in typed else f"https://{typed}")


@transaction.atomic
def add_outlet(*, study: Study, address: str, since: date | None, by: User | None) -> Outlet:
    """Return the outlet at this address, which is added unless the study has it."""
    access.CURATE.require(by, study)
    Study.lock(study.pk)
    address = whole_address(address)
    outlet, is_new = study.outlets.get_or_create(
        key=addresses.page_key(address),
        defaults={
            "address": address,
            "name": str(addresses.web_address(address).host).removeprefix("www."),
            "since": since,
            "topics_digest": matches.digest_of(matches.topic_names(study)),
        },
    )
    if is_new:
        audit.record("outlet.added", address, study=study, by=by)
    elif (outlet.address, outlet.since) != (address, since):
        require_idle(outlet)
        if outlet.since != since:
            outlet.whole_on, outlet.trail = None, {}
        outlet.address, outlet.since = address, since
        outlet.save()
        audit.record("outlet.changed", address, study=study, by=by, since=str(since or ""))
    return outlet


@transaction.atomic
def start_check(*, outlet: Outlet, by: User | None) -> Job:
    """Return the job that lists the outlet's new articles."""
    access.CURATE.require(by, outlet.study)
    Study.lock(outlet.study_id)
    outlet.refresh_from_db()
    if outlet.job and outlet.job.is_active:
        return outlet.job
    job = check_outlet.start(study=outlet.study, by=by, outlet=outlet.pk)
    Outlet.objects.filter(pk=outlet.pk).update(job=job)
    return job


@transaction.atomic
def remove_outlet(*, outlet: Outlet, by: User | None) -> None:
    """Delete an outlet and its list. The sources that came from it stay."""
    access.CURATE.require(by, outlet.study)
    Study.lock(outlet.study_id)
    require_idle(outlet)
    if outlet.articles.filter(arrival__status=Arrival.Status.WAITING).exists():
        raise Refused(f"Articles of {outlet} wait to be fetched. Put them back first, or wait.")
    audit.record("outlet.removed", outlet.address, study=outlet.study, by=by)
    outlet.delete()


def require_idle(outlet: Outlet) -> None:
    if outlet.job and outlet.job.is_active:
        raise Refused(f"{outlet} is being checked. Wait for that to end, or cancel it.")
