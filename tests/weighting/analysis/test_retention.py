"""What is left of runs, analyses and imports once a study's respondents are deleted."""

import json
from datetime import date

import pytest

from studies import closing
from studies.jobs import chores, worker
from studies.models import Study
from tests.civiq.api.callers import Script
from tests.governance.fixtures import finish
from tests.scoring.runs.site import signed_in
from tests.weighting.analysis.conftest import ANALYSIS, OLD
from weighting.analysis.models import Finding
from weighting.analysis.tasks import analyse_items
from weighting.runs.tasks import weigh_study

PAST = {"closed_on": date(2020, 1, 1), "keep_until": date(2020, 1, 2)}


@pytest.mark.parametrize("is_deleted_already", [False, True])
def test_no_figure_on_few_people_outlasts_the_respondents(
    study, staff, release, add_items, answer, analyse, is_deleted_already
):
    [rare] = add_items(
        {"item_id": "R", "text": "Rare.", "option_1": "No", "option_2": "Yes"}, approved=True
    )
    answer(1, OLD, R=2)
    analyse()
    finish(weigh_study.start(study=study, by=staff.researcher))
    runs = list(study.weighting_runs.order_by("pk"))
    study.weighting_runs.update(exclusions={"respondents": {"flagged": 1, "left": 12}})
    preview = {"preview": {"values": [{"found": "Yes", "count": 1}]}}
    made = study.answer_imports.create(
        name="Paper",
        people=1,
        simulated=0,
        answers=1,
        reading=preview,
        fingerprint="of the answers",
    )
    researcher, page = signed_in(staff.researcher), f"{ANALYSIS}main/{rare.pk}/"
    assert "<strong>100%</strong>" in researcher.get(page).text

    if not is_deleted_already:
        closing.forgetting.send(Study, study=study, job=study.jobs.create(kind="forgetting"))
    study.respondents.all().delete()
    Study.objects.update(is_forgotten=True, **PAST)
    if is_deleted_already:
        chores.do_all()

    for run in runs:
        filled = {path.name for path in run.folder.iterdir() if path.read_text().count("\n") > 1}
        assert filled == {"items.csv", "targets.csv"}
    made.refresh_from_db()
    assert (made.reading, made.fingerprint == "of the answers") == (None, False)
    assert study.weighting_runs.first().exclusions == {"respondents": {"left": 12}}
    assert not study.analysis_histories.exists()
    lone = Finding.objects.get(item=rare)
    assert (lone.asked, lone.answers, lone.evidence["options"]) == (0, 0, [])
    common, decimals = Finding.objects.get(item__code="V0"), []
    json.loads(json.dumps(common.evidence), parse_float=decimals.append)
    assert max(map(len, decimals)) == len("0.12")
    assert {option["count"] % 10 for option in common.evidence["options"]} == {0}

    assert "Too few people answered" in researcher.get(page).text
    assert "Polarisation" in researcher.get(common.get_absolute_url()).text
    for path in (ANALYSIS, made.get_absolute_url(), release.public_url, "/studies/harbour/"):
        assert researcher.get(path).status_code == 200
    compare = f"/studies/harbour/weighting/compare/?run={runs[0].pk}&run={runs[1].pk}"
    for path in (compare, f"{runs[0].get_absolute_url()}report/"):
        assert "were deleted with" in researcher.get(path, follow=True).text
    api, script = "/api/v1/studies/harbour/weighting-runs/2/", Script(staff.researcher)
    script.call(api)
    script.call(f"{api}files/subgroups.csv", expect=404)


def test_an_analysis_that_ends_after_the_last_day_is_not_kept(study, staff, answer):
    answer(3, OLD, V0=1)
    job = analyse_items.start(study=study, by=staff.researcher, wave="main")
    Study.objects.update(**PAST)
    worker.run(job)
    job.refresh_from_db()
    assert "last day has passed" in job.message
    assert not study.item_analyses.exists()
