"""Add, edit, pause and exclude the links by which people join, and add and edit their events."""

import re
from dataclasses import asdict, dataclass
from datetime import date

from django.db import transaction
from django.utils.text import slugify

from studies import audit
from studies.errors import Refused
from studies.models import Event, Study, User
from surveys import access, sql
from surveys.models import Link, Wave
from surveys.setup import stale_forms
from tabular.label_match import fold

LONGEST_SLUG = 50


@transaction.atomic
def save_event(
    *,
    study: Study,
    event: Event | None = None,
    name: str,
    place: str,
    held_on: date,
    by: User | None,
) -> Event:
    """Add an event, or change `event` if one is given."""
    access.MANAGE_LINKS.require(by, study)
    sql.lock_survey(study.pk)
    for other in study.events.all():
        is_same = (other.name, other.place, other.held_on) == (name, place, held_on)
        if is_same and event in (None, other):
            return other
        if other != event and fold(other.name) == fold(name):
            raise Refused(f"There is already an event called {other}. Choose another name.")
    action = "event.edited" if event else "event.added"
    event = event or Event(study=study)
    event.name, event.place, event.held_on = name, place, held_on
    event.save()
    audit.record(action, event, study=study, by=by, place=place, date=held_on.isoformat())
    return event


@dataclass(frozen=True)
class Terms:
    """Hold what can change about a link. Its address cannot, since posters carry it."""

    name: str
    event_id: int | None = None
    cap: int | None = None
    is_shared: bool = False

    @classmethod
    def of(cls, link: Link) -> "Terms":
        return cls(link.name, link.event_id, link.cap, link.is_shared)


@transaction.atomic
def add_link(*, wave: Wave, terms: Terms, slug: str = "", by: User | None) -> Link:
    """Add a link to a wave. Without a `slug`, its address is made from its name."""
    study = wave.study
    access.MANAGE_LINKS.require(by, study)
    sql.lock_survey(study.pk)
    wave.refresh_from_db(fields=["state"])
    if wave.state == Wave.State.CLOSED:
        raise Refused(f"{wave} is closed for good. Add the link to another wave.")
    _require_own_event(study, terms)
    slug = slug.lower() or slugify(f"{study.slug} {terms.name}")[:LONGEST_SLUG].rstrip("-")
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]*", slug) or len(slug) > LONGEST_SLUG:
        raise Refused(f"An address takes up to {LONGEST_SLUG} letters a to z, digits and dashes.")
    if slug == "demo" and not study.is_demo:
        raise Refused("The address demo is kept for the demo study. Type another.")
    link, is_new = Link.objects.get_or_create(slug=slug, defaults={"wave": wave, **asdict(terms)})
    if is_new:
        audit.record("link.added", link, study=study, by=by, address=slug, wave=wave.name)
    elif (link.wave_id, Terms.of(link)) != (wave.pk, terms):
        raise Refused(f"The address {slug} is taken. Type another.")
    return link


@transaction.atomic
def edit_link(*, link: Link, terms: Terms, seen: str | None = None, by: User | None) -> None:
    """Change a link's terms, unless the form is stale."""
    study = link.study
    access.MANAGE_LINKS.require(by, study)
    sql.lock_survey(study.pk)
    link.refresh_from_db(fields=list(asdict(terms)))
    if not (changed := stale_forms.changes(Terms.of(link), terms)):
        return
    stale_forms.require_fresh(Terms.of(link), seen)
    _require_own_event(study, terms)
    # The two modes use different cookies, so everyone who had joined would start again as new.
    if "is_shared" in changed and link.respondents.exists():
        raise Refused(
            "People have joined by this link, so shared-device mode can no longer change. "
            "Add another link."
        )
    _update(link, **changed)
    audit.record("link.edited", link, study=study, by=by, **changed)


@transaction.atomic
def set_paused(*, link: Link, is_paused: bool, by: User | None) -> None:
    access.MANAGE_LINKS.require(by, link.study)
    if _update(link, is_paused=is_paused):
        audit.record("link.paused" if is_paused else "link.resumed", link, study=link.study, by=by)


@transaction.atomic
def set_excluded(*, link: Link, is_excluded: bool, reason: str, by: User | None) -> None:
    """Leave a link's respondents out of the results, or count them again. Nothing is deleted."""
    access.EXCLUDE.require(by, link.study)
    if not (reason := " ".join(reason.split())):
        raise Refused("Give a reason. It goes into the audit trail.")
    sql.lock_survey(link.study.pk)
    link.refresh_from_db(fields=["exclusion"])
    if link.exclusion in (held := (Link.BEING_STORED, Link.BEING_REMOVED)):
        raise Refused(f"This link stays excluded while {link.exclusion}.")
    if reason in held:
        raise Refused("civiq keeps those words for its own use. Say it another way.")
    if _update(link, exclusion=reason if is_excluded else ""):
        action = "link.excluded" if is_excluded else "link.restored"
        audit.record(action, link, study=link.study, by=by, reason=reason)


def _update(link: Link, **fields: object) -> bool:
    """Write only these fields, and say whether that changed anything."""
    for name, value in fields.items():
        setattr(link, name, value)
    return bool(Link.objects.filter(pk=link.pk).exclude(**fields).update(**fields))


def _require_own_event(study: Study, terms: Terms) -> None:
    if terms.event_id and not study.events.filter(pk=terms.event_id).exists():
        raise Refused("Choose one of this study’s events.")
