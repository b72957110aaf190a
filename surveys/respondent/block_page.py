"""Show a block of questions, which respondents know as a round."""

from collections.abc import Mapping
from dataclasses import replace

from django.http import HttpResponse

from surveys import keys
from surveys.respondent import answers, questions
from surveys.respondent.visit import Visit
from surveys.respondent.wallet import coin_count


def show_block(
    visit: Visit,
    *,
    block_id: int,
    number: int,
    language: str,
    drafts: Mapping[int, tuple[str, ...]] | None = None,
    **context: object,
) -> HttpResponse:
    """Reply with one of the visitor's blocks, with any written fields put back by position."""
    visit.language = language  # a block keeps the language in which it was handed out
    asked = questions.in_block(block_id, visit.voice)
    if drafts:
        asked = [replace(each, draft=drafts.get(n, ())) for n, each in enumerate(asked, start=1)]
    coins = coin_count(visit)
    return HttpResponse(block_html(visit, block_id, number, asked, coins=coins, **context))


def block_html(
    visit: Visit, block_id: int, number: int, asked: list[questions.Question], **context: object
) -> str:
    """Return the page of a block, or of a spare one, with these questions."""
    return visit.render(
        "block",
        number=number,
        questions=asked,
        token=answers.token_of(block_id),
        whose=keys.masked(visit.key, salt=visit.study.survey.salt, block_id=block_id),
        **context,
    )
