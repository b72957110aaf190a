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
    def has_more(language: str) -> bool:
        return not next_block.pool_of(respondent, visit.link, language).is_empty()

    finished, say, event_id = finished_by(visit), visit.voice.say, visit.link.event_id
    wallet = wallet_of(visit, finished)
    is_round_done = finished > 0 and not is_unfinished and not has_lost
    pool = next_block.pool_of(respondent, visit.link, visit.language)
    if not visit.link.is_open:
        ending = "not_open_now" if is_unfinished or has_lost else "not_open"
    elif has_more(visit.language):
        ending = ""
    else:
        ending = "no_more_in_language" if has_more(visit.study.language) else "no_more"
    return visit.show(
        "thanks",
        finished=finished,
        is_unfinished=is_unfinished,
        has_lost=has_lost,
        title=fill(say["round_done"], number=finished) if is_round_done else "",
        gain=wallet.earned.last_gain if wallet and is_round_done else 0,
        wallet=wallet,
        room=event_id and progress_at(event_id),
        ending=say.get(ending),
        offers=offers_for(pool, visit.study.survey, say) if visit.link.is_open else [],
        code=keys.spaced(visit.secret),
    )
