"""Show the page between two blocks, which respondents know as the end of a round."""

from django.http import HttpResponse

from surveys import keys
from surveys.assignment import next_block
from surveys.language.voice import fill
from surveys.models import Respondent
from surveys.respondent.offers import offers_for
from surveys.respondent.visit import Visit
from surveys.respondent.wallet import finished_by, wallet_of
from surveys.room.progress import progress_at


def show_round_end(
    visit: Visit, respondent: Respondent, *, is_unfinished: bool, has_lost: bool
) -> HttpResponse:
    """Show what the latest block earned, and the ways to go on."""
    link, say, finished = visit.link, visit.voice.say, finished_by(visit)
    wallet = wallet_of(visit, finished)
    is_round_done = finished > 0 and link.is_open and not is_unfinished and not has_lost
    ending, offers = "", []
    if link.is_open:
        pool = next_block.pool_of(respondent, link, visit.language)
        offers = offers_for(pool, visit.study.survey, say)
        if pool.is_empty():
            untranslated = next_block.pool_of(respondent, link, visit.study.language)
            ending = "no_more" if untranslated.is_empty() else "no_more_in_language"
    else:
        ending = "not_open_now" if is_unfinished or has_lost else "not_open"
    return visit.show(
        "thanks",
        finished=finished,
        is_unfinished=is_unfinished,
        has_lost=has_lost,
        title=fill(say["round_done"], number=finished) if is_round_done else "",
        gain=wallet.earned.last_gain if wallet and is_round_done else 0,
        wallet=wallet,
        room=link.event_id and progress_at(link.event_id),
        ending=say.get(ending),
        offers=offers,
        is_last=bool(ending) and not offers,
        code=keys.spaced(visit.secret),
    )
