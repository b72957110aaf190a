import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tabular.errors import InputError
from tests.weighting.files import ITEMS, RESPONDENTS, RESPONSES, weigh, with_column
from weighting.inputs.responses import read_options

SHARES = [0.6, 0, 0.4, 0.25, 0.75]
WIDE = "respondent_id,q1,k1\na,1,\nb,,2\nc,3,\nd,3,\nf,,1\n"


@pytest.mark.parametrize(
    "text",
    [
        RESPONSES,
        RESPONSES.replace("q1,3", "Q1,agree ").replace("k1,2", "k1,Tulsa"),
        RESPONSES.replace("q1,3", "q1,3.0") + "e,q1,\n",
        with_column(RESPONSES + "a,q1,2\nb,check,\n", "excluded", [""] * 5 + ["pilot", "skip"]),
        RESPONSES.replace("q1,3", "q1,3.00E+00"),
        WIDE,
        WIDE.replace(",,", ",NA,").replace(",\n", ",NA\n").replace("a,1", "a,Disagree"),
        with_column(WIDE, "comment", "vwxyz"),
    ],
)
def test_long_and_wide_numbers_and_labels_give_the_same_shares(tmp_path, text):
    estimates = weigh(tmp_path, responses=text).estimates
    assert estimates.share == pytest.approx(SHARES)
    assert estimates.n.tolist() == [3, 3, 3, 2, 2]


def test_without_items_options_run_to_the_highest_seen(tmp_path):
    weighing = weigh(tmp_path, items=None)
    assert [item.options for item in weighing.dataset()] == [("1", "2", "3"), ("1", "2")]
    assert weighing.estimates.share == pytest.approx(SHARES)
    assert "Without an items file" in weighing.warnings[0]


def test_one_wide_file_can_hold_both_people_and_answers(tmp_path):
    both = with_column(RESPONDENTS, "q1", ["1", "", "3", "3", "", "", "", ""])
    weighing = weigh(tmp_path, respondents=both, responses=both)
    assert next(iter(weighing.dataset())).shares == pytest.approx(SHARES[:3])


def test_an_excluded_respondents_answers_go_with_them(tmp_path):
    people = with_column(RESPONDENTS + "z,Male,Old\n", "excluded", [""] * 8 + ["speeding"])
    weighing = weigh(tmp_path, respondents=people, responses=RESPONSES + "z,q1,2\n")
    assert weighing.estimates.share == pytest.approx(SHARES)
    assert weighing.responses.exclusions == {"by an excluded respondent": 1}


def test_one_answer_gives_no_standard_error_and_none_gives_no_shares(tmp_path):
    once, never = weigh(tmp_path, responses="respondent_id,item_id,option\na,q1,2\n").dataset()
    assert (once.shares, once.se, once.n, once.effective_n) == ((0, 1, 0), None, 1, 1)
    assert (never.shares, never.se, never.n, never.effective_n) == (None, None, 0, None)


@pytest.mark.parametrize(
    ("text", "items", "words"),
    [
        (RESPONSES + "e,q1,4\n", ITEMS, "row 7: '4' names none of the 3 options of item 'q1'"),
        (RESPONSES + "e,q1,0\n", ITEMS, "row 7: '0' names none"),
        (RESPONSES + "e,q1,1.5\n", ITEMS, "row 7: '1.5' names none"),
        (RESPONSES + "e,q1,Tulsa\n", ITEMS, "row 7: 'Tulsa' names none"),
        (WIDE + "g,,Reno\n", ITEMS, "row 7: 'Reno' names none of the 2 options of item 'k1'"),
        (RESPONSES + "e,q1,Agree\n", None, "row 7: 'Agree'.*only with an items file"),
        (RESPONSES + "e,q1,99\n", None, "row 7: '99'"),
        (RESPONSES + "e,q9,1\n", ITEMS, "row 7: item 'q9' is not in the items file"),
        (RESPONSES + "e,,1\n", None, "row 7: item_id is blank"),
        (RESPONSES + "z,q1,1\n", ITEMS, "row 7: respondent 'z' is not in respondents.csv"),
        (RESPONSES + "c,q1,3\n", ITEMS, "row 7: respondent 'c' already answered.*'q1' in row 3"),
        (RESPONSES.replace("option", "choice"), ITEMS, "no column 'option'"),
        ("respondent_id,question,choice\na,q1,1\n", ITEMS, "needs the columns item_id and option"),
        ("respondent_id,item_id,option\n", ITEMS, "has no answer"),
        (None, ITEMS, "only with a responses file"),
    ],
)
def test_bad_responses_are_refused_with_their_row(tmp_path, text, items, words):
    with pytest.raises(InputError, match=words):
        weigh(tmp_path, responses=text, items=items)


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["0", "1", "2"], ([1, 2, 3], False)),
        (["1", "2", "3"], ([1, 2, 3], False)),
        (["1", "2"], ([1, 2], True)),
        (["0", "1", "3"], ([1, 2, None], False)),
    ],
)
def test_labels_that_are_numbers_are_never_mixed_with_option_numbers(texts, expected):
    assert read_options(texts, ["0", "1", "2"]) == expected


@settings(derandomize=True, database=None)
@given(st.lists(st.text(max_size=3), min_size=2, max_size=6), st.text(max_size=3))
def test_option_numbers_always_read_as_themselves_and_nothing_reads_out_of_range(labels, text):
    numbers = list(range(1, len(labels) + 1))
    assert read_options(list(map(str, numbers)), labels)[0] == numbers
    assert read_options([text], labels)[0][0] in [None, *numbers]
