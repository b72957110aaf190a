import pandas as pd
import pytest

from surveys.quality import flags
from weighting.runs.choices import Choices
from weighting.runs.computation import weigh_export


@pytest.mark.parametrize(
    ("with_flagged", "weighed"), [(False, ["a", "b"]), (True, ["a", "b", "c"])]
)
def test_a_run_takes_back_only_those_whom_the_export_marks_as_flagged(
    tmp_path, with_flagged, weighed
):
    (reason,) = flags.reasons(pd.DataFrame({"speeding": [True]})).values()
    people = {"respondent_id": list("abcd"), "excluded": ["", "", reason, "link excluded: flagged"]}
    pd.DataFrame(people).assign(age="Old", link="quay", probability="").to_csv(
        tmp_path / "respondents.csv", index=False
    )
    (tmp_path / "targets.csv").write_text("variable,level,target\nage,Old,1\n")
    (tmp_path / "items.csv").write_text(
        "item_id,kind,text,option_1,option_2\nV1,value,Rent,No,Yes\n"
    )
    answers = pd.DataFrame({"respondent_id": list("abcd"), "item_id": "V1", "option": "1"})
    run = weigh_export(tmp_path, answers, Choices(margins=["age"], with_flagged=with_flagged))
    assert run.respondents.table.column("respondent_id").tolist() == weighed
