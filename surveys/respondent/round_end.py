"""Show the page between two blocks, which respondents know as the end of a round."""

from django.http import HttpResponse

from surveys import keys, sql
from surveys.assignment import next_block
from surveys.models import Respondent
from surveys.respondent.visit import Visit
from surveys.respondent.wallet import wallet_of


def show_round_end(
    visit: Visit, respondent: Respondent, *, is_unfinished: bool, has_lost: bool
) -> HttpResponse:
    def has_more(language: str) -> bool:
        return not next_block.pool_of(respondent, visit.link, language).is_empty()

    statement = "SELECT COUNT(*) FROM surveys_block WHERE respondent_id = %s AND is_finished"
    ((finished,),) = sql.rows(statement, respondent.pk)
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
        wallet=wallet_of(visit, finished),
        ending=visit.voice.say.get(ending),
        code=keys.spaced(visit.secret),
    )
