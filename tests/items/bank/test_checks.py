"""Checks in an items table are no part of what is weighed or scored."""

import pytest

from tabular.errors import InputError
from tests.weighting.files import RESPONSES, weigh
from weighting.dataset import read_dataset
from weighting.inputs.responses import CHECK

HEADER = "item_id,text,option_1,option_2,option_3,answer,kind,twin\n"
CHECKS = "a1,Choose Agree.,No,Maybe,Agree,3,attention,\nc1,Rents are steep.,No,Maybe,Yes,,,q1\n"
ITEMS = f"""{HEADER}{CHECKS}q1,Rents are too high.,Disagree,Neutral,Agree,,,
k1,Which city is in Oklahoma?,Memphis,Tulsa,,2,,
"""
LONG = RESPONSES + "a,a1,3\nb,C1,1\n"
WIDE = "respondent_id,q1,a1,k1,c1\na,1,3,,\nb,,,2,1\nc,3,,,\nd,3,,,\nf,,,1,\n"


@pytest.mark.parametrize("responses", [LONG, WIDE], ids=["long", "wide"])
def test_weigh_leaves_out_checks_and_counts_their_answers(tmp_path, responses):
    weighing = weigh(tmp_path, items=ITEMS, responses=responses)
    assert weighing.dataset() == weigh(tmp_path).dataset()
    assert weighing.responses.exclusions == {CHECK: 2}


def test_the_dataset_to_score_has_no_checks(tmp_path):
    path = tmp_path / "items.csv"
    path.write_text(ITEMS)
    assert [item.item_id for item in read_dataset(path)] == ["q1", "k1"]
    path.write_text(HEADER + CHECKS)
    with pytest.raises(InputError, match="only checks"):
        read_dataset(path)
