"""Make single-use codes, store them so that their order tells nothing, and require them."""

from collections.abc import Iterable
from uuid import UUID

from django.db import transaction

from studies import audit
from studies.errors import Refused
from studies.models import User
from surveys import access, keys, sql
from surveys.models import Link, Wave
from surveys.sampling import limits
from surveys.sampling.models import CodeSet, Draw

Hashed = tuple[int, float | None, int | None]


def new_codes(count: int) -> list[str]:
    """Make codes from the system's randomness, so that a draw's seed gives none away."""
    return [keys.spaced(keys.new_ticket()) for _ in range(count)]


def hashed(salt: str, codes: Iterable[tuple[str, float | None, int | None]]) -> list[Hashed]:
    """Return each code's key, probability and stratum, sorted by key.

    They are sorted because a database remembers what came first. It is apart from `store` so that
    respondents do not wait for the hashing.
    """
    return sorted(
        (keys.ticket_key(salt=salt, code=code), chance, stratum) for code, chance, stratum in codes
    )


def store(link: Link, tickets: Iterable[Hashed]) -> None:
    """Store a link's tickets, as `hashed` returns them."""
    sql.run_each(
        "INSERT INTO surveys_ticket (id, link_id, probability, design_stratum)"
        " VALUES (%s, %s, %s, %s)",
        ((key, link.pk, probability, stratum) for key, probability, stratum in tickets),
    )


@transaction.atomic
def issue(*, link: Link, size: int, nonce: UUID, by: User | None) -> list[str]:
    """Issue a set of codes for a link and return them. They cannot be shown again."""
    _begin(link, by)
    if CodeSet.objects.filter(nonce=nonce).exists():
        raise Refused(
            "These codes were issued already, and cannot be shown again. If you do not have them,"
            " void the unspent codes and issue new ones."
        )
    if link.wave.state == Wave.State.CLOSED:
        raise Refused(f"{link.wave} is closed, so nobody could use the codes.")
    if not 1 <= size <= limits.CODES:
        raise Refused(f"Issue from 1 to {limits.CODES:,} codes at a time.")
    codes = new_codes(size)
    store(link, hashed(link.study.survey.salt, ((code, None, None) for code in codes)))
    CodeSet.objects.create(link=link, nonce=nonce, size=size, issued_by=by)
    audit.record("codes.issued", link, study=link.study, by=by, codes=size)
    return codes


@transaction.atomic
def require(*, link: Link, needed: bool, by: User | None) -> None:
    """Set whether a link admits only people with a code."""
    _begin(link, by)
    if Link.objects.filter(pk=link.pk, needs_ticket=not needed).update(needs_ticket=needed):
        action = "codes.required" if needed else "codes.no_longer_required"
        audit.record(action, link, study=link.study, by=by)
    link.needs_ticket = needed


@transaction.atomic
def void(*, link: Link, sets_seen: int, by: User | None) -> None:
    """Delete a link's unspent codes.

    `sets_seen` keeps a stale page from voiding codes that were issued after it was shown.
    """
    _begin(link, by)
    if link.code_sets.count() != sets_seen:
        raise Refused("More codes were issued since you opened this page, so none were voided.")
    link.code_sets.update(is_void=True)
    if count := link.tickets.all().delete()[0]:
        audit.record("codes.voided", link, study=link.study, by=by, codes=count)


def _begin(link: Link, by: User | None) -> None:
    access.MANAGE_LINKS.require(by, link.study)
    sql.lock_survey(link.study.pk)
    if Draw.objects.filter(link=link).exists():
        raise Refused(f"{link} admits only its drawn sample. Add another link for other people.")
