from collections import Counter
from dataclasses import replace

import pytest

from items.review import decisions
from surveys.assignment import wanted
from surveys.export.services import export_study
from surveys.models import Answer
from surveys.quality import settings
from surveys.quality.rules import PRESETS, Rules
from tests.fixtures.study import JOIN, Phone, read_rows


@pytest.fixture
def export(study, staff, tmp_path):
    def run():
        export_study(study=study, folder=tmp_path / "out", by=staff.researcher)
        return {path.stem: read_rows(path) for path in (tmp_path / "out").iterdir()}

    return run


def test_every_stored_answer_is_exported_and_skips_carry_a_reason(study, new_phone, export):
    new_phone(age="Under 40").finish(q1=4)
    new_phone()
    tables = export()
    assert sorted(row["age"] for row in tables["respondents"]) == ["", "Under 40"]
    outcomes = Counter((row["option"], row["excluded"]) for row in tables["responses"])
    assert outcomes == {("4", ""): 1, ("", "skipped"): 9}
    assert [row["target"] for row in tables["targets"]] == ["0.25", "0.75"]
    assert study.audit_trail.filter(action="answers.exported", actor__username="researcher")


def test_answers_to_an_earlier_wording_are_never_pooled(staff, new_phone, export):
    new_phone().finish(q1=4)
    old = Answer.objects.get(position=1).revision
    item = decisions.revise(
        revision=old, wording=replace(old.wording, text="New."), by=staff.editor
    )

    def exported():
        tables = export()
        (text,) = (row["text"] for row in tables["items"] if row["item_id"] == item.code)
        return text, tables["responses"][0]["excluded"]

    assert exported() == (old.text, "")
    for editor in (staff.editor, staff.editor2):
        decisions.approve(revision=item.revision, by=editor)
    assert exported() == ("New.", "earlier wording")


def test_a_study_with_no_answers_exports_empty_tables(export):
    tables = export()
    assert tables["respondents"] == tables["responses"] == tables["items"] == []


def test_pilot_answers_stay_out_unless_asked_for(study, new_phone, export, tmp_path):
    study.waves.update(is_pilot=True)
    new_phone().finish(q1=4)
    tables = export()
    assert {row["excluded"] for row in tables["respondents"] + tables["responses"]} == {"pilot"}
    export_study(study=study, folder=tmp_path / "all", with_pilot=True, by=None)
    assert read_rows(tmp_path / "all/responses.csv")[0]["excluded"] == ""


def test_cannot_answer_and_excluded_links_carry_their_reasons(link, new_phone, export):
    new_phone().finish(q1=4, c1="cannot")
    link.wave.links.update(exclusion="Posted online")
    tables = export()
    assert tables["responses"][0]["excluded"] == "cannot answer"
    assert tables["respondents"][0]["excluded"] == "link excluded: Posted online"


def test_ticketed_and_open_samples_each_have_a_mean_base_weight_of_one(study, new_phone, export):
    for _ in range(3):
        new_phone().finish(q1=4)
    for person, probability in zip(study.respondents.order_by("pk"), (0.1, 0.3), strict=False):
        study.respondents.filter(pk=person.pk).update(probability=probability)
    weights = [float(row["base_weight"]) for row in export()["respondents"]]
    assert weights == pytest.approx([1.5, 0.5, 1])


def test_flagged_respondents_carry_their_reasons_and_keep_their_answers(study, new_phone, export):
    def reasons():
        return {row["age"]: row["excluded"] for row in export()["respondents"]}

    wanted.set_sizes(study=study, sizes={"knowledge": 219}, by=None)  # five shuffled questions
    places = range(1, 11)
    new_phone(age="Under 40").finish(**{f"q{n}": 1 for n in places})
    unhurried = {f"m{n}": 7000 for n in places}
    new_phone(age="40 or over").finish(**{f"q{n}": n % 3 + 1 for n in places}, **unhurried)
    assert reasons() == {"Under 40": "flagged: speeding, straight-lining", "40 or over": ""}
    assert len(export()["responses"]) == 20
    settings.change(study=study, rules=PRESETS["kornat"], by=None)
    assert set(reasons().values()) == {"flagged: too few checks"}
    settings.change(study=study, rules=Rules(fast_percent=None, run_percent=None), by=None)
    assert set(reasons().values()) == {""}


def test_a_stratum_that_was_never_asked_is_told_from_one_that_was_declined(link, export):
    Phone().join()
    for later in ([], ["trade"]):
        (phone := Phone()).join()
        phone.post(f"{JOIN}about-you/", {"d-age": "Under 40", "later": later})
    found = sorted((row["age"], row["trade"], row["not_asked"]) for row in export()["respondents"])
    assert found == [("", "", "age trade"), ("Under 40", "", ""), ("Under 40", "", "trade")]
