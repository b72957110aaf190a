"""The checks of the staff's own words, which need no database."""

import random

import pytest

from governance.findings.rewording import quotation, spaced, tidy, unsupported_number

GIVEN = ["Most people (62%) agree: “Both of the 2 ferries should run.”", "Age: 18-29, ± 5 points"]


@pytest.mark.parametrize(
    ("text", "language", "refused"),
    [
        ("62% want both ferries, no one more than those aged 18 to 29", "en", ""),
        ("62 percent want the 2 ferries", "en", ""),
        ("El 62 % los quiere", "es", ""),
        ("٦٢٪ يوافقون", "ar", ""),
        ("Once asked, most agree", "en", ""),
        ("63% agree", "en", "63%"),
        ("62.4% agree", "en", "62.4%"),
        ("1,062 people agree", "en", "1,062"),
        ("Only 5% agree", "en", "5%"),
        ("Solo el 29 por ciento", "es", "29 por ciento"),
        ("6 in 10 agree", "en", "6"),
        ("９０％ agree", "en", "90%"),
        ("٩٠٪ يوافقون", "ar", "٩٠٪"),
        ("62\u200d2 agree", "en", "622"),
        ("Two-thirds agree", "en", "two"),
        ("Twice as many agree", "en-gb", "twice"),
        ("Más de la MITAD", "es-mx", "mitad"),
        ("Once personas", "es", "once"),
        ("Ⅸ in Ⅹ agree", "en", "Ⅸ"),
    ],
)
def test_a_number_must_be_among_the_findings_own(text, language, refused):
    assert unsupported_number(text, language, GIVEN) == refused


def test_a_fraction_is_refused_even_if_its_digits_are_given():
    assert unsupported_number("½ agree", "en", ["1 or 2"]) == "½"


def test_tidying_leaves_one_line_that_reads_as_it_is_checked():
    assert tidy(" Only\r\n\u202e62\u202c%\x00 \u200b agree\u00a0") == "Only 62% agree"
    assert tidy("می\u200cخواهند") == "می\u200cخواهند"


LONG = "People in Harbour Town should never have to pay for the ferry on a Sunday."
CONTROLLED = [spaced(text) for text in (LONG, "Fishing is sacred.", "Tides", "港口的渡轮应该免费")]
PUBLIC = spaced("People in Harbour Town should never swim.")


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        ("Most would NEVER have to páy, for the bus", "never have to pay for the"),
        ("Many say that fishing is “sacred”", "fishing is sacred"),
        ("很多人说渡轮应该免费", "渡 轮 应 该 免 费"),
        ("Most have to pay for the tides", ""),
        ("Overfishing is sacred to nobody", ""),
        ("People in Harbour Town should never dive", ""),
    ],
)
def test_six_words_in_a_row_or_a_whole_short_item_are_a_quotation(text, quoted):
    assert quotation(text, CONTROLLED, PUBLIC) == quoted


def test_a_quotation_is_found_wherever_it_lies_and_however_it_is_punctuated():
    rng, words = random.Random(1), LONG.split()
    for _ in range(200):
        start = rng.randrange(len(words) - 5)
        taken = [rng.choice([str.upper, str.lower])(word) for word in words[start : start + 6]]
        around = ["so"] * rng.randrange(3)
        text = rng.choice([" ", ", ", " — ", "\n"]).join([*around, *taken, *around])
        assert quotation(text, CONTROLLED, "")
        assert not quotation(" ".join(taken[:5]), CONTROLLED, "")
