import io
from codecs import BOM_UTF8
from datetime import timedelta
from zipfile import ZipFile

import pytest
from django.utils import timezone

from studies import jobs
from studies.accounts import staff as staffing
from studies.jobs import worker
from studies.models import Role, Study
from surveys import signals
from tests.fixtures.study import JOIN, new_study
from weighting.exports import bundle, tasks
from weighting.exports.models import shelf

EXPORTS = "/studies/harbour/weighting/exports/"


@pytest.fixture
def build(client, study, staff):
    client.force_login(staff.researcher)

    def one(**choices):
        posts = [client.post(EXPORTS, {"shape": "long", "format": "csv"} | choices) for _ in "12"]
        assert posts[0].url == posts[1].url
        worker.run_next()
        return study.exports.order_by("pk").last()

    return one


def download(client, export):
    return client.get(f"{EXPORTS}{export.pk}/download/", follow=True)


def people_in(client, export):
    return ZipFile(io.BytesIO(download(client, export).getvalue())).read("respondents.csv")


def withdraw(phone):
    phone.post(f"{JOIN}withdraw/", {"confirm": 1})


def test_no_export_is_begun_after_the_last_day(client, study, build):
    Study.objects.update(closed_on="2020-01-01", keep_until="2020-02-01")
    page = client.post(EXPORTS, {"shape": "long", "format": "csv"}).text
    assert "can no longer be exported" in page
    assert not study.jobs.exists()


def test_an_export_of_nothing_is_refused_on_the_form(client, study, build):
    assert "There is no export yet" in client.get(EXPORTS).text
    assert (
        "Nobody has answered yet" in client.post(EXPORTS, {"shape": "long", "format": "csv"}).text
    )
    assert not study.jobs.exists()


def test_the_zip_holds_what_was_chosen_and_each_step_is_audited(client, study, run, build):
    export = build(shape="wide", format="dta", run=run.number)
    assert "Stata, wide" in client.get(EXPORTS).text
    archive = ZipFile(io.BytesIO(download(client, export).getvalue()))
    names = archive.namelist()
    assert [name for name in names if archive.read(name).startswith(BOM_UTF8)] == ["codebook.csv"]
    tables = {"wide.dta", "items.dta", "targets.dta", "scores.dta"}
    assert set(names) == tables | {"codebook.txt", "codebook.csv", "load.R", "load.py"}
    assert [path.name for path in export.folder.iterdir()] == ["export.zip"]
    for _ in "12":
        client.post(f"{EXPORTS}{export.pk}/delete/")
    assert not export.folder.exists()
    entries = list(study.audit_trail.filter(actor__username="researcher").order_by("pk"))[-3:]
    assert [e.action for e in entries] == [
        "answers.exported",
        "export.downloaded",
        "export.deleted",
    ]
    assert entries[0].detail == {
        "format": "dta",
        "shape": "wide",
        "with_pilot": False,
        "run": run.number,
    }


def test_a_finished_export_is_offered_above_the_form_while_it_is_kept(client, answer, build):
    phone = answer(0)
    export = build()
    top = client.get(export.job.get_absolute_url(), follow=True).text.partition("New export")[0]
    assert f"{export} is ready" in top
    assert f"{EXPORTS}{export.pk}/download/" in top
    withdraw(phone)
    assert "is ready" not in client.get(EXPORTS).text


def test_another_studys_export_and_run_are_out_of_reach(client, run, build):
    export = build()
    client.force_login(staffing.add(study=new_study("other"), username="o", roles=Role, by=None))
    other = "/studies/other/weighting/exports/"
    assert client.get(f"{other}{export.pk}/download/").status_code == 404
    assert client.post(f"{other}{export.pk}/delete/").status_code == 404
    page = client.post(other, {"shape": "long", "format": "csv", "run": run.number})
    assert "run" in page.context["form"].errors


def test_a_withdrawal_deletes_stored_exports_and_the_page_says_so(client, answer, build):
    phone, _ = answer(0), answer(1)
    export = build()
    withdraw(phone)
    assert not list(shelf().iterdir())
    page = download(client, export).text
    assert "no longer kept" in page
    assert "A respondent withdrew" in page
    assert people_in(client, build()).count(b"\nr-") == 1
    assert "A respondent withdrew" not in client.get(EXPORTS).text


@pytest.mark.parametrize(
    ("module", "step"), [(bundle, "lay_out"), (bundle, "write_codebook"), (tasks, "ZipFile")]
)
def test_a_withdrawal_deletes_an_export_that_is_being_built(
    client, study, staff, answer, build, monkeypatch, module, step
):
    phone, _ = answer(0), answer(1)
    real = getattr(module, step)
    with monkeypatch.context() as patch:
        patch.setattr(module, step, lambda *given: (withdraw(phone), real(*given))[1])
        job = build().job
    assert "Somebody withdrew" in job.message
    assert not list(shelf().iterdir())
    jobs.resume(job=job, by=staff.researcher)
    worker.run_next()
    assert people_in(client, study.exports.get(state="ready")).count(b"\nr-") == 1


def test_a_withdrawal_whose_signal_was_lost_still_stops_the_download(
    client, answer, build, monkeypatch
):
    phone = answer(0)
    export = build()
    monkeypatch.setattr(signals.withdrawn, "send", lambda *_, **__: None)
    withdraw(phone)
    assert export.path.exists()
    assert "no longer kept" in download(client, export).text
    assert not export.path.exists()


def test_the_chore_deletes_old_exports_and_what_a_dead_worker_left(client, study, answer, build):
    answer(0)
    old, abandoned, fresh = build(), build(), build()
    study.exports.filter(pk=old.pk).update(created_at=timezone.now() - timedelta(days=7, minutes=1))
    study.exports.filter(pk=abandoned.pk).update(state="building")
    tasks.clear_exports()
    assert list(shelf().iterdir()) == [fresh.folder]
    assert "Expired" in client.get(EXPORTS).text


def test_the_page_takes_no_more_queries_for_more_exports(client, answer, build, count_queries):
    answer(0)
    build()
    few = count_queries(client.get, EXPORTS)
    build(shape="wide")
    assert count_queries(client.get, EXPORTS) == few
