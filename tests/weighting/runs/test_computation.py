import pandas as pd
import pytest

from surveys.quality import flags
from weighting.runs.choices import Choices
from weighting.runs.computation import weigh_export


def weigh(folder, choices, targets, **columns):
    people = pd.DataFrame({"respondent_id": list("abcd"), "age": "Old", **columns})
    people = people.assign(link="quay", probability="", base_weight=1)
    people.to_csv(folder / "respondents.csv", index=False)
    (folder / "targets.csv").write_text(targets)
    (folder / "items.csv").write_text("item_id,kind,text,option_1,option_2\nV1,value,Rent,No,Yes\n")
    answers = pd.DataFrame({"respondent_id": list("abcd"), "item_id": "V1", "option": "1"})
    return weigh_export(folder, answers, choices)


@pytest.mark.parametrize(
    ("with_flagged", "weighed"), [(False, ["a", "b"]), (True, ["a", "b", "c"])]
)
def test_a_run_takes_back_only_those_whom_the_export_marks_as_flagged(
    tmp_path, with_flagged, weighed
):
    (reason,) = flags.reasons(pd.DataFrame({"speeding": [True]})).values()
    choices = Choices(margins=["age"], with_flagged=with_flagged)
    targets, excluded = (
        "variable,level,target\nage,Old,1\n",
        ["", "", reason, "link excluded: flagged"],
    )
    run = weigh(tmp_path, choices, targets, excluded=excluded)
    assert run.respondents.table.column("respondent_id").tolist() == weighed


@pytest.mark.parametrize(
    ("choices", "warns"),
    [
        (Choices(targets=[["age", "Old", "1"]]), True),
        (Choices(method="existing"), True),
        (Choices(targets=[["age:faith", "Old:Sikh", "1"]]), False),
    ],
)
def test_a_run_that_drops_the_studys_assumed_shares_says_so(tmp_path, choices, warns):
    own = "variable,level,target,assumed\nage,Old,1,false\nfaith,Sikh,1,true\n"
    run = weigh(tmp_path, choices, own, excluded="", faith="Sikh")
    assert any("drops the study’s assumed shares of 'faith'" in w for w in run.warnings) == warns
