"""Take a person from consent to their first block, and into any later wave.

Nothing is stored of anyone who does not pass the screener.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from django.db import transaction

from surveys import keys, sql
from surveys.assignment import next_block
from surveys.assignment.places import Sample
from surveys.models import Consent, Link, Respondent, Ticket
from surveys.respondent import consents, withdrawal
from surveys.respondent.errors import TurnedDown


class NotReady(TurnedDown):
    """Turn down someone who has yet to agree to a new text, or to give their demographics."""


def key_of(link: Link, secret: str) -> int:
    """Return the key of the respondent who holds this secret, in the link's study."""
    return keys.respondent_key(salt=link.study.survey.salt, secret=secret)


def is_full(link: Link) -> bool:
    """Tell whether as many people have joined by the link as its cap allows."""
    return link.cap is not None and link.respondents.count() >= link.cap


def ticket_of(link: Link, code: str) -> Ticket | None:
    """Return the link's unspent ticket with this code, if there is one."""
    return link.tickets.filter(pk=keys.ticket_key(salt=link.study.survey.salt, code=code)).first()


@sql.writing()
def join(*, link: Link, secret: str, consent: Consent, code: str = "") -> Respondent:
    """Record consent: a new respondent's, or a known one's to a newer text."""
    _require_open(link)
    sql.lock_survey(link.study.pk)
    if consent != consents.latest(link.study):
        raise TurnedDown("consent_changed")
    key = key_of(link, secret)
    if withdrawal.tombstone_of(link.study, key):
        raise TurnedDown("withdrawn")
    if Respondent.objects.filter(pk=key).update(consent=consent):
        return Respondent.objects.get(pk=key)
    return Respondent.objects.create(
        pk=key,
        study=link.study,
        consent=consent,
        joined_on=link.study.today(),
        **_let_in(link, secret, code),
    )


def must_agree_again(respondent: Respondent) -> bool:
    """Tell whether a later consent text asks everyone to agree again."""
    return bool(
        sql.rows(
            "SELECT 1 FROM surveys_consent WHERE study_id = %s AND id > %s AND asks_again",
            respondent.study_id,
            respondent.consent_id,
        )
    )


def is_new_to(respondent: Respondent, link: Link) -> bool:
    """Tell whether a respondent has neither joined the link's wave nor had a block in it."""
    return respondent.link_id != link.pk and not sql.rows(
        "SELECT 1 FROM surveys_link WHERE id = %s AND wave_id = %s"
        " UNION ALL SELECT 1 FROM surveys_block WHERE respondent_id = %s AND wave_id = %s",
        *(respondent.link_id, link.wave_id, respondent.pk, link.wave_id),
    )


def require_ready(respondent: Respondent, link: Link) -> None:
    """Raise `TurnedDown` unless the respondent may be given a block with no more ado."""
    _require_open(link)
    if respondent.demographics is None or must_agree_again(respondent):
        raise NotReady("consent_changed")
    if is_new_to(respondent, link):
        raise NotReady("ticket_unknown")


def describe(
    *,
    respondent: Respondent,
    link: Link,
    demographics: Mapping[str, str],
    language: str,
    later: Sequence[str] = (),
    secret: str = "",
) -> None:
    """Store the first demographics, and hand out a block.

    Strata that are left out were declined, but for those named in `later`, which were not shown.
    """
    unasked = [name for name in later if name not in demographics] or None
    with _turning_away(respondent, secret), sql.writing():
        sql.lock_survey(respondent.study_id)  # Before their row, as a withdrawal does.
        undescribed = Respondent.objects.filter(pk=respondent.pk, demographics__isnull=True)
        if undescribed.update(demographics=dict(demographics), unasked=unasked):
            respondent.demographics, respondent.unasked = dict(demographics), unasked
            _take_block(respondent, link, language, secret)


@sql.writing()
def describe_further(*, respondent: Respondent, demographics: Mapping[str, str]) -> None:
    """Store the demographics that waited, of which those left out were declined.

    They take their places at once, and no quota turns away someone who has answered a block.
    """
    sql.lock_survey(respondent.study_id)
    stored = Respondent.objects.filter(pk=respondent.pk, unasked__isnull=False).first()
    if stored is None:  # a replay, or they withdrew in another tab
        return
    given = {name: label for name, label in demographics.items() if name in (stored.unasked or ())}
    respondent.demographics, respondent.unasked = (stored.demographics or {}) | given, None
    respondent.save(update_fields=["demographics", "unasked"])
    if stored.place in (Respondent.Place.RESERVED, Respondent.Place.HELD):
        Sample.of(respondent.study_id).shift(given, 1)


def take_block(
    *,
    respondent: Respondent,
    link: Link,
    language: str,
    kind: str = "",
    secret: str = "",
    code: str = "",
) -> None:
    """Hand out the respondent's next block, or raise `TurnedDown` with the reason.

    Someone from another wave passes the link's cap and spends its ticket, `code`, as anyone does.
    """
    with _turning_away(respondent, secret):
        _take_block(respondent, link, language, secret, kind=kind, code=code)


def _take_block(
    respondent: Respondent, link: Link, language: str, secret: str, kind: str = "", code: str = ""
) -> None:
    _require_open(link)
    if must_agree_again(respondent):
        raise NotReady("consent_changed")
    if not is_new_to(respondent, link):
        _hand_out(respondent, link, language, kind)
        return
    with sql.writing():
        _enter_wave(respondent, link, secret, code)
        _hand_out(respondent, link, language, kind)
        if is_new_to(respondent, link):
            transaction.set_rollback(True)  # The wave gave them nothing, so they keep the ticket.


def _hand_out(respondent: Respondent, link: Link, language: str, kind: str) -> None:
    if respondent.demographics is None:  # the first strata are their next page
        return
    block_id = next_block.hand_out(respondent=respondent, link=link, language=language, kind=kind)
    if block_id and respondent.sealed_ticket is not None:
        Respondent.objects.filter(pk=respondent.pk).update(sealed_ticket=None)


def _enter_wave(respondent: Respondent, link: Link, secret: str, code: str) -> None:
    """Let someone in from another wave. They count under this link, unless they are in the sample.

    Whoever has had a main wave's block keeps the link and the probability that brought them in.
    """
    sql.lock_survey(respondent.study_id)
    if not is_new_to(respondent, link):  # a double tap got here first
        respondent.refresh_from_db()
        return
    entry = _let_in(link, secret, code)
    if not respondent.blocks.filter(wave__is_pilot=False).exists():
        Respondent.objects.filter(pk=respondent.pk).update(**entry)
        for name, value in entry.items():
            setattr(respondent, name, value)


def _let_in(link: Link, secret: str, code: str) -> dict[str, object]:
    """Pass the link's cap and spend its ticket, and return what the respondent's row keeps."""
    if is_full(link):
        raise TurnedDown("link_full")
    if not link.needs_ticket:
        return {"link": link, "probability": None, "design_stratum": None, "sealed_ticket": None}
    if (ticket := ticket_of(link, code)) is None:
        raise TurnedDown("ticket_unknown")
    sealed = keys.sealed(ticket.pk, secret=secret)
    ticket.delete()
    return {"link": link, **_as_drawn(ticket), "sealed_ticket": sealed}


def _as_drawn(holder: Ticket | Respondent) -> dict[str, object]:
    return {"probability": holder.probability, "design_stratum": holder.design_stratum}


@contextmanager
def _turning_away(respondent: Respondent, secret: str) -> Iterator[None]:
    """Turn down whom a hard quota refuses. A newcomer is forgotten, and has their ticket back."""
    try:
        yield
    except next_block.QuotaFull as full:
        with sql.writing():
            sql.lock_survey(respondent.study_id)
            if stored := Respondent.objects.filter(pk=respondent.pk, blocks=None).first():
                if secret and stored.sealed_ticket is not None:
                    key = keys.sealed(stored.sealed_ticket, secret=secret)
                    stored.link.tickets.create(pk=key, **_as_drawn(stored))
                respondent.delete()
        raise TurnedDown("quota_full") from full


def _require_open(link: Link) -> None:
    if not link.is_open:
        raise TurnedDown("not_open")
