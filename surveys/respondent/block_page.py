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
    asked: list[questions.Question] | None = None,
    **context: object,
) -> HttpResponse:
    """Render one of the visitor's blocks, with any written fields put back by their position.

    A spare block has no stored questions, so they are given as `asked`.
    """
    visit.language = language  # a block keeps the language in which it was handed out
    asked = asked or questions.in_block(block_id, visit.voice)
    if drafts:
        asked = [replace(each, draft=drafts.get(n, ())) for n, each in enumerate(asked, start=1)]
    return visit.show(
        "block",
        200,
        number=number,
        questions=asked,
        token=answers.token_of(block_id),
        whose=keys.masked(visit.key, salt=visit.study.survey.salt, block_id=block_id),
        coins=coin_count(visit),
        **context,
    )
