import pytest

from tests.weighting.files import RESPONDENTS, RESPONSES, targets, weigh, with_column
from weighting.run_options import Options


def test_a_large_balanced_sample_gets_no_caution(tmp_path):
    people = "".join(f"{i},{'Male' if i % 2 else 'Female'},1,2\n" for i in range(100))
    both = "respondent_id,sex,q1,k1\n" + people
    (warning,) = weigh(tmp_path, respondents=both, responses=both).warnings
    assert "were read as option numbers" in warning


@pytest.mark.parametrize(
    ("texts", "words"),
    [
        ({}, "sex 'Male', 'Female' rest on fewer than 30 respondents"),
        ({}, "effective size is under 30 for 2 items"),
        ({"targets": targets("sex,Male,0.9", "sex,Female,0.1")}, "about as much as 2 drawn"),
        (
            {"respondents": RESPONDENTS + "".join(f"{i},Female,Old\n" for i in range(16))},
            "up to 6.0 times the average, with 2 respondents above 5",
        ),
        ({"respondents": RESPONDENTS + "i,,Old\n"}, "sex is blank or declined for 11%"),
        ({"respondents": RESPONDENTS + "i,,\n"}, "Every margin is blank or declined for 1 "),
        ({"respondents": with_column(RESPONDENTS, "excluded", "00000011")}, "25% of the resp"),
        ({"respondents": with_column(RESPONDENTS, "simulated", "00000011")}, "(2 of 8) with real"),
        ({"respondents": with_column(RESPONDENTS, "my_weight", "12121212")}, "'my_weight'"),
        ({"responses": RESPONSES + "e,q1,\n"}, "1 row with no option"),
        ({"responses": "respondent_id,item_id,option\na,q1,1\n"}, "no shares, for 'k1'"),
    ],
)
def test_a_weak_spot_gets_a_warning(tmp_path, texts, words):
    assert words in " ".join(weigh(tmp_path, **texts).warnings)


def test_trimming_is_advised_only_where_it_would_lower_the_largest_weight(tmp_path):
    people = RESPONDENTS + "".join(f"{i},Female,Old\n" for i in range(16))
    assert "Merged levels limit that" in " ".join(weigh(tmp_path, respondents=people).warnings)
    people = RESPONDENTS + "".join(f"{i},Male,Old\n" for i in range(16))
    people = with_column(people, "base_weight", [60] + [1] * 23)
    assert "(--trim 5)" in " ".join(weigh(tmp_path, respondents=people).warnings)
    trimmed = weigh(tmp_path, Options(trim=5), respondents=people)
    assert "Weights run up" not in " ".join(trimmed.warnings)


def test_people_who_answered_only_in_a_pilot_are_no_loss_to_the_sample(tmp_path):
    people = RESPONDENTS + "".join(f"{i},Male,Old\n" for i in range(42))
    people = with_column(people, "excluded", [""] * 8 + ["pilot"] * 40 + ["speeding"] * 2)
    run = weigh(tmp_path, respondents=people, responses=RESPONSES + "0,q1,1\n41,q1,1\n")
    assert [each for each in run.warnings if "were excluded" in each or "harder" in each] == [
        "20% of the respondents were excluded. Check that this did not fall harder on one group."
    ]
    assert [(loss.excluded, loss.people) for loss in run.sensitivity.losses] == [(2, 4), (0, 6)]
    assert run.sensitivity.shares[0] == pytest.approx(0.6)
