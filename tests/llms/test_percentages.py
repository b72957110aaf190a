import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from llms.replies.percentages import read_percentages

OPTIONS = ("Disagree", "Neutral", "Agree")


@pytest.mark.parametrize(
    "reply",
    [
        "(1) 20%\n(2) 30%\n(3) 50%",
        "<thought>Perhaps [60, 30, 10].</thought>(1) 20%\n(2) 30%\n(3) 50%",
        "My guess:\n- **Agree**: 50%\n- **Neutral**: 30 percent\n- Disagree: 20%\nTotal: 100%",
        "(1) Disagree: 20%, (2) Neutral: 30%, (3) Agree: 50%",
        "1. Disagree – 20,0 %\n2. Neutral – 30,0 %\n3. Agree – 50,0 %",
        "20% Disagree\n30% Neutral\n50% Agree",
        "(1) 20\n(2) 30\n(3) 50",
        '```json\n{"1": "20%", "2": 30, "Agree": 50}\n```',
        "[0.2, 0.3, 0.5]",
        "(1) 19%\n(2) 28.5%\n(3) 47.5%",
    ],
)
def test_each_way_of_stating_percentages_is_read(reply):
    assert read_percentages(reply, OPTIONS) == pytest.approx([0.2, 0.3, 0.5])


@pytest.mark.parametrize(
    "reply",
    [
        "I cannot know that.",
        "(1) 20%\n(3) 80%",
        "(1) 20%\n(2) 30%\n(3) 90%",
        "(1) 20%\n(1) 30%\n(3) 50%",
        "(1) Agree 20%\n(2) Neutral 30%\n(3) Disagree 50%",
        "(1) 10-20%\n(2) 30%\n(3) 50%",
        "[120, -10, -10]",
        "[NaN, 50, 50]",
        "<think>A first guess is [20, 30, 50], but",
    ],
)
def test_what_is_incomplete_or_in_conflict_is_not_read(reply):
    assert read_percentages(reply, OPTIONS) is None


@settings(derandomize=True, deadline=None, database=None)
@given(st.text('()[]{}"123450%:,.- \nAgre'))
def test_any_text_gives_shares_or_nothing(reply):
    shares = read_percentages(reply, OPTIONS)
    assert shares is None or sum(shares) == pytest.approx(1)
