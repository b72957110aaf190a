"""Who was asked and when, in words."""

import pytest

from governance.front import fieldwork
from governance.releases.gaps import Row
from surveys.language.reader import Reader


def card(*spans, **people):
    parts = [{"sources": [{"first": first, "last": last}]} for first, last in spans]
    return {"people": people, "fieldwork": parts}


@pytest.mark.parametrize(
    ("spans", "said"),
    [
        ([("2024-03-02", "2024-03-28")], "in March 2024"),
        ([("2024-05", "2024-06"), ("2023-11", "2024-01")], "between November 2023 and June 2024"),
        ([("2016", "2018"), ("2018-04", "2018-04")], "between 2016 and 2018"),
        ([("2018", "2018")], "in 2018"),
        ([("2024-03", "2024-03"), ("", "")], ""),
        ([], ""),
    ],
)
def test_the_period_spans_every_source_or_is_not_given(spans, said):
    assert fieldwork.period(card(*spans), Reader()) == said


def test_an_older_cards_months_are_read_and_translated():
    older = {"people": {"respondents": 120, "months": ["December 2025", "February 2026"]}}
    assert fieldwork.who_and_when(older, Reader("es")) == (
        "Participaron unas 120 personas entre diciembre de 2025 y febrero de 2026."
    )


def test_it_says_only_what_the_card_gives():
    year = ("2018", "2018")
    assert (
        fieldwork.who_and_when(card(respondents=1200), Reader()) == "About 1,200 people took part."
    )
    assert fieldwork.who_and_when(card(year), Reader()) == "The answers were gathered in 2018."
    assert fieldwork.who_and_when(card(), Reader()) == ""


@pytest.mark.parametrize(
    ("population", "sample", "is_short"),
    [(35, 7, True), (47, 35, False), (6, 2, False), (7, 35, False), (35, None, False)],
)
def test_only_a_large_shortfall_that_is_shown_is_marked(population, sample, is_short):
    assert fieldwork.is_short(Row(("A",), population, sample)) is is_short
