import pytest

from items.off_scale import is_off_scale, off_scale

OFF = (
    "Refused|DON’T KNOW|Dont know|Prefer not to say|I'd rather not say|Not applicable|N/A|DK|IAP"
    "|-9. Refused|98 Don't know|Don't know/Refused (VOL.)|(Refused)|DK, NA|Can't choose|Not sure"
    "|No sabe / No contesta|NS/NC|No sé|Prefiero no responder|No aplica|Weiß nicht|skipped on web"
)
ON = (
    "|9|No|None|Never|Neutral|Undecided|Neither agree nor disagree|Neutral / No opinion|Other"
    "|I refused treatment|0 - Not at all|Agree (don't know why)|Ni de acuerdo ni en desacuerdo|/"
)


def test_labels_that_mean_no_answer_are_off_the_scale():
    assert [label for label in OFF.split("|") if not is_off_scale(label)] == []


def test_answers_and_midpoints_are_on_the_scale():
    assert [label for label in ON.split("|") if is_off_scale(label)] == []


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["Agree", "Not sure", "Disagree", "Refused"], [False, False, False, True]),
        (["Agree", "Disagree", "Not sure"], [False, False, True]),
        (["Refused", "Low", "Middle", "High"], [True, False, False, False]),
        (["Refused", "Don't know"], [True, True]),
    ],
)
def test_only_an_option_in_the_very_middle_is_a_midpoint(options, expected):
    assert off_scale(options) == expected
