"""Take a person from consent to their first block.

Nothing is stored of anyone who does not pass the screener.
"""

from collections.abc import Mapping

from surveys import keys, sql
from surveys.assignment import next_block
from surveys.models import Consent, Link, Respondent, Ticket
from surveys.respondent import withdrawal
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
    if consent != link.study.consents.latest():
        raise TurnedDown("consent_changed")
    key = key_of(link, secret)
    if withdrawal.tombstone_of(link.study, key):
        raise TurnedDown("withdrawn")
    if Respondent.objects.filter(pk=key).update(consent=consent):
        return Respondent.objects.get(pk=key)
    if is_full(link):
        raise TurnedDown("link_full")
    probability = _spend(link, code) if link.needs_ticket else None
    return Respondent.objects.create(
        pk=key,
        study=link.study,
        link=link,
        consent=consent,
        probability=probability,
        joined_on=link.study.today(),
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


def describe(
    *, respondent: Respondent, link: Link, demographics: Mapping[str, str], language: str
) -> None:
    """Store the demographics, of which those left out were declined, and hand out a block."""
    try:
        with sql.writing():
            sql.lock_survey(respondent.study_id)  # Before their row, as a withdrawal does.
            undescribed = Respondent.objects.filter(pk=respondent.pk, demographics__isnull=True)
            if undescribed.update(demographics=dict(demographics)):
                respondent.demographics = dict(demographics)
                take_block(respondent=respondent, link=link, language=language)
    except TurnedDown as refusal:
        if refusal.phrase == "quota_full":
            respondent.delete()
        raise


def take_block(*, respondent: Respondent, link: Link, language: str, kind: str = "") -> None:
    """Hand out the respondent's next block, or raise `TurnedDown` with the reason."""
    _require_open(link)
    if respondent.demographics is None or must_agree_again(respondent):
        raise NotReady("consent_changed")
    try:
        next_block.hand_out(respondent=respondent, link=link, language=language, kind=kind)
    except next_block.QuotaFull as full:
        raise TurnedDown("quota_full") from full


def _spend(link: Link, code: str) -> float | None:
    if (ticket := ticket_of(link, code)) is None:
        raise TurnedDown("ticket_unknown")
    ticket.delete()
    return ticket.probability


def _require_open(link: Link) -> None:
    if not link.is_open:
        raise TurnedDown("not_open")
