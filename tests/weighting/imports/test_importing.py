import os
import re
from datetime import date

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils.timezone import now

from civiq.cli import main
from coins.models import Scheme
from studies import jobs
from studies.errors import Refused
from studies.jobs import chores, worker
from studies.models import Countdown, Study
from surveys import batched_writes
from surveys.assignment import recount
from surveys.export.services import export_study
from surveys.models import Answer, Block, Level, Respondent
from surveys.receivers import coins_earned
from surveys.setup import links, waves
from tests.civiq.test_anonymity import read_everything
from tests.fixtures.site import PHONE, assert_usable
from tests.fixtures.study import SCALE, read_rows
from weighting.imports import services, tasks, uploads
from weighting.imports.models import Import, scratch
from weighting.imports.receivers import coins_not_earned
from weighting.runs import membership
from weighting.runs.tasks import weigh_study

HOME = "/studies/harbour/weighting/import/"
EXPORT = """RecordedDate,ResponseId,IPAddress,Status,Q1,V0,Q3,Q4
Date,Response ID,IP,Type,How old are you?,,What is fact 1?,Anything else?
2019-03-04 11:22:33,R_telltale1,203.0.113.9,0,under 40,Agree,Herring,I live on Quay Lane
2019-03-04 11:22:34,R_telltale2,203.0.113.9,0,40 or over,Disagree,,
2019-03-04 11:22:35,R_telltale3,203.0.113.9,0,Prefer not to say,,Cod,
2019-03-04 11:22:36,R_telltale4,203.0.113.9,0,Under 40,,,
2019-03-04 11:22:37,R_telltale5,203.0.113.9,1,Under 40,Agree,Cod,
"""
STORED = {("Under 40", "V0", 4), ("Under 40", "K1", 2), ("40 or over", "V0", 2), (None, "K1", 1)}
STATEMENT = {"name": "Quay panel", "source": "A panel of 2019.", "consent": "Reuse in research."}


@pytest.fixture(autouse=True)
def own_home(settings, tmp_path, monkeypatch):
    settings.CIVIQ_HOME = tmp_path
    monkeypatch.setattr(batched_writes, "PAUSE_SECONDS", 0)


@pytest.fixture
def browse(client, link, staff):
    client.force_login(staff.researcher)
    return client


def upload(browse, text=EXPORT, **more):
    texts = {"respondents": text, **more}
    files = {role: SimpleUploadedFile(f"{role}.csv", own.encode()) for role, own in texts.items()}
    return browse.post(HOME, files, follow=True)


def confirm(browse, page, **changes):
    plan = page.context["plan"]
    form = STATEMENT | {"seen": plan.fingerprint, "design": plan.design_key} | changes
    return browse.post(page.request["PATH_INFO"] + "confirm/", form)


def work():
    while worker.run_next():
        pass


def imported(browse, text=EXPORT, **more):
    confirm(browse, upload(browse, text, **more))
    work()
    return Import.objects.latest("pk")


def stored():
    rows = Answer.objects.filter(respondent__link__answer_import__isnull=False)
    found = rows.values_list("respondent__demographics", "item__code", "value")
    return [(said.get("age"), item, value) for said, item, value in found]


def counters(study):
    sums = study.tallies.order_by("pk").values_list("weights", "squares", "size")
    taken = Level.objects.order_by("pk").values_list("taken", flat=True)
    return pytest.approx([*(number for own in sums for number in own), *taken], abs=1e-6)


def test_the_preview_says_what_is_stored_and_left_out_and_stores_nothing(browse):
    page = upload(browse)
    plan = page.context["plan"]
    assert (plan.people, plan.answers, len(plan.revisions)) == (3, 4, 2)
    assert "1 respondent marked as excluded" in page.text
    assert "1 respondent with no answer" in page.text
    assert "No column holds &#x27;trade&#x27;" in page.text
    assert not any(trace in page.text for trace in ("telltale", "203.0", "Quay Lane"))
    assert not Respondent.objects.exists()


def test_an_import_keeps_levels_and_answers_and_nothing_else(browse, study, tmp_path):
    made = imported(browse)
    assert set(stored()) == STORED
    assert (made.state, made.link.wave.state, made.link.exclusion) == ("stored", "closed", "")
    everything = repr(read_everything())
    assert not any(trace in everything for trace in ("telltale", "203.0", "Quay Lane", "2019-03"))
    assert list(scratch().iterdir()) == []
    assert study.consents.latest().version == 1
    export_study(study=study, folder=tmp_path / "out", by=None)
    people = read_rows(tmp_path / "out" / "respondents.csv")
    assert {(p["link"], p["consent"], p["excluded"]) for p in people} == {(made.link.slug, "0", "")}
    assert STATEMENT["consent"] in everything.split("import.confirmed")[1][:200]


def test_tallies_and_quotas_count_an_import_until_it_is_removed_whole(browse, study, new_phone):
    new_phone(age="Under 40").finish(q1=4, q2=1)
    before, scheme = counters(study), Scheme(study=study)
    earned = coins_earned(scheme)
    made = imported(browse)
    kept = counters(study)
    recount.recount_tallies(study)
    recount.recount_places(study)
    assert counters(study).expected == kept != before.expected
    assert coins_earned(scheme) + coins_not_earned(scheme) == earned < coins_earned(scheme)
    for _ in range(2):
        browse.post(f"{made.get_absolute_url()}remove/", {"confirm": "on"})
        work()
    assert counters(study).expected == before
    assert (study.respondents.count(), study.waves.count()) == (1, 1)
    assert "Only this record remains" in browse.get(made.get_absolute_url()).text
    assert repr(read_everything()).count("import.removed") == 1
    assert imported(browse).state == "stored"


def test_a_withdrawal_groups_no_rows_by_a_stored_preview(browse, study):
    """SQLite would sort a copy of the preview, which can take megabytes, for each respondent."""
    made = imported(browse)
    with CaptureQueriesContext(connection) as queries:
        services.withdraw_person(made=made, person_id="R_telltale1", by=None)
        chores.do_all()
    grouped = " ".join(query["sql"].partition("GROUP BY")[2] for query in queries)
    assert grouped.strip()
    assert not re.findall('"(?:reading|summary|choices?|arguments)"', grouped)
    assert Import.objects.get().reading is None


def test_stored_keys_follow_the_peoples_hashed_keys_and_not_the_file(browse):
    imported(browse)
    for model in (Answer, Block):
        people = list(model.objects.order_by("pk").values_list("respondent", flat=True))
        assert (len(set(people)), people) == (3, sorted(people))


def test_an_import_does_not_pass_for_a_consent_text(browse, study, staff):
    study.consents.all().delete()
    imported(browse)
    assert waves.obstacles(study) == ["Record the consent text."]
    browse.force_login(staff.lead)
    assert "no consent text yet" in browse.get(reverse("consent", args=[study.slug])).text
    for name, *more in (("consent-publish",), ("preview", "en")):
        assert "Imported" not in browse.get(reverse(name, args=[study.slug, *more])).text


def test_a_run_keeps_nobody_whose_import_was_removed_while_it_was_made(
    browse, study, staff, monkeypatch
):
    made, save = imported(browse), membership.save

    def remove_then_save(*arguments):
        services.condemn(made=made, by=None)
        tasks.go_on(made=made, by=None)
        worker.run(made.job)
        save(*arguments)

    monkeypatch.setattr(membership, "save", remove_then_save)
    job = weigh_study.start(study=study, by=staff.researcher)
    work()
    job.refresh_from_db()
    assert not study.weighting_runs.exists()
    assert "import was removed" in job.message


def test_an_unfinished_import_stores_and_keeps_nothing_past_the_studys_last_day(browse):
    confirm(browse, upload(browse))
    Study.objects.update(closed_on=date(2020, 1, 1), keep_until=date(2020, 1, 1))
    work()
    assert not Respondent.objects.exists()
    Countdown.objects.update_or_create(study=Study.objects.get(), defaults={"counted_to": now()})
    chores.do_all()
    work()
    assert list(scratch().iterdir()) == []


def test_the_same_people_twice_double_nothing(browse):
    page = upload(browse)
    assert upload(browse).request["PATH_INFO"] == page.request["PATH_INFO"]
    for _ in range(2):
        assert confirm(browse, page).status_code == 302
        work()
    names, questions, *rows = EXPORT.replace("telltale", "other").splitlines(keepends=True)
    for text in (EXPORT, "".join([names, questions, *reversed(rows)])):
        again = upload(browse, text)
        assert "already in the import Quay panel" in again.text
        confirm(browse, again, name="Again")
    work()
    assert (len(stored()), Import.objects.count()) == (4, 1)


def test_a_problem_quotes_a_cell_as_it_is_and_names_no_flag(browse):
    page = upload(browse, "id,age,V0\n1,don`t say (--no),Agree\n")
    problem = page.context["problems"][0]
    assert "age 'don`t say (--no)' is none of its levels" in problem
    assert problem.endswith("say which level it is.")


def test_the_notes_kept_with_an_import_name_no_flag(browse):
    page = upload(browse, "id,base_weight,V0\n1,2,Agree\n")
    confirm(browse, page)
    work()
    for shown in (page, browse.get(Import.objects.get().get_absolute_url())):
        assert "say in which columns.</p>" in shown.text
        assert "Base weights from base_weight" in shown.text


def test_a_preview_still_shows_as_the_first_release_stored_it(browse):
    confirm(browse, upload(browse))
    work()
    value = {"found": "4", "label": "", "read_as": "Wholly so", "count": 3}
    column = {"place": 2, "name": "Q7", "role": "item", "read_as": "V0", "values": [value]}
    column |= {"question": "", "wording": "", "more_values": 0, "choices": [], "is_assumed": False}
    file = {"name": "old.csv", "tool": "", "header_rows": 1, "rows": 3, "columns": [column]}
    note = "If the file has them, say in which columns (--column)."
    preview = {"files": [file], "notes": [note], "problems": []}
    Import.objects.update(reading={"preview": preview, "left_out": []})
    page = browse.get(Import.objects.get().get_absolute_url())
    assert all(text in page.text for text in (note, "old.csv", "Q7", "Wholly so"))


def test_a_long_table_of_codes_is_read_once_its_doubts_are_settled(browse):
    answers = "id,item_id,option\n1,V0,1\n1,X9,2\n2,v0,5\n"
    page = upload(browse, "id,age\n1,Young\n2,40 or over\n", responses=answers)
    assert "which way they run" in page.text
    assert "(--" not in page.text
    assert confirm(browse, page).status_code == 200
    labels = "variable,code,label\n" + "".join(
        f"*,{5 - n},{text}\n" for n, text in enumerate(SCALE)
    )
    (choice,) = page.context["reading"].asked
    form = {choice: "=Under 40", "value_labels": SimpleUploadedFile("l.csv", labels.encode())}
    page = browse.post(page.request["PATH_INFO"] + "adjust/", form, follow=True)
    assert "1 answer to items that are not approved here" in page.text
    confirm(browse, page)
    work()
    assert set(stored()) == {("Under 40", "V0", 5), ("40 or over", "V0", 1)}
    assert "Young" not in repr(read_everything())


def test_it_writes_a_batch_at_a_time_and_goes_on_after_a_stop(browse, study, monkeypatch):
    monkeypatch.setattr(batched_writes, "ANSWERS_AT_ONCE", 1)
    confirm(browse, upload(browse))
    made = Import.objects.get()
    with monkeypatch.context() as patch:
        patch.setattr(batched_writes.time, "sleep", lambda _: jobs.cancel(job=made.job, by=None))
        work()
    assert study.respondents.count() == 1
    assert study.respondents.get().link.exclusion == "the import is not complete"
    with pytest.raises(Refused, match="stays excluded while the import is not complete"):
        links.set_excluded(link=made.link, is_excluded=False, reason="Enough", by=None)
    assert "Go on" in browse.get(made.get_absolute_url()).text
    os.utime(made.rows, (0, 0))
    uploads.sweep()
    browse.post(f"{made.get_absolute_url()}go-on/")
    work()
    assert sorted(stored(), key=str) == sorted(STORED, key=str)


def test_discarded_and_abandoned_files_are_deleted(browse, study):
    address = upload(browse).request["PATH_INFO"]
    uploads.sweep()
    (folder,) = scratch().iterdir()
    os.utime(folder, (0, 0))
    uploads.sweep()
    assert "no longer kept" in browse.get(address, follow=True).text
    upload(browse)
    browse.post(f"{address}discard/")
    assert list(scratch().iterdir()) == []


def test_a_large_file_is_read_by_the_worker(browse, monkeypatch, study):
    monkeypatch.setattr(tasks, "MOST_BYTES_AT_ONCE", 10)
    assert "Reading answers to import" in upload(browse).text
    work()
    assert browse.get(study.jobs.latest("pk").result_url).context["plan"].people == 3


def test_it_needs_a_statement_and_the_study_as_it_was_previewed(browse):
    page = upload(browse)
    assert "required" in confirm(browse, page, consent=" ").text
    assert "read again meanwhile" in confirm(browse, page, seen="other").text
    Level.objects.filter(label="Under 40").update(label="Under 45")
    assert "have changed since" in confirm(browse, page).text
    assert not Import.objects.exists()


def test_the_preview_warns_of_full_quotas_and_refuses_simulated_people(browse):
    Level.objects.filter(label="Under 40").update(quota=1, is_hard=True)
    assert "hard quota of &#x27;age Under 40&#x27; will be full" in upload(browse).text
    assert "a real study takes none" in upload(browse, "id,simulated,V0\n1,true,Agree\n").text


def test_imported_people_are_never_flagged(browse, study, tmp_path, monkeypatch):
    monkeypatch.setattr("civiq.commands.answers.open_database", lambda: None)
    items = [f"{kind}{n}" for kind in "VK" for n in range(6)]
    row = ["Strongly disagree"] * 6 + ["Cod"] * 6
    (tmp_path / "in.csv").write_text(f"id,{','.join(items)}\n1,{','.join(row)}\n")
    statement = [f"--{name}={said}" for name, said in STATEMENT.items()]
    assert main(["answers", "import", str(tmp_path / "in.csv"), "--study=harbour", *statement]) == 0
    export_study(study=study, folder=tmp_path / "out", by=None)
    assert [row["excluded"] for row in read_rows(tmp_path / "out/respondents.csv")] == [""]


@pytest.mark.usefixtures("without_counts")
def test_pages_take_the_same_queries_however_much_there_is(browse, count_queries):
    made = imported(browse)
    waiting = upload(browse, "id,V0\n1,Agree\n").request["PATH_INFO"]
    addresses = [HOME, made.get_absolute_url(), waiting]
    before = [count_queries(browse.get, address) for address in addresses]
    confirm(browse, upload(browse, "id,V1\n1,Agree\n"), name="Second")
    assert [count_queries(browse.get, address) for address in addresses] == before
    assert max(before) <= 8


def test_the_command_previews_imports_once_and_removes(link, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("civiq.commands.answers.open_database", lambda: None)
    (path := tmp_path / "export.csv").write_text(EXPORT)
    words = ["answers", "import", str(path), "--study", "harbour"]
    assert (main(words), main([*words, "--preview"]), stored()) == (1, 0, [])
    assert "Would store 3 respondents with 4 answers" in capsys.readouterr().out
    words += [f"--{name}={text}" for name, text in STATEMENT.items()]
    assert (main(words), main(words), len(stored())) == (0, 0, 4)
    assert main(["answers", "list", "--study", "harbour"]) == 0
    assert "Quay panel: 3 respondents with 4 answers, stored" in capsys.readouterr().out
    assert main(["answers", "remove", "quay panel", "--study", "harbour"]) == 0
    assert (Respondent.objects.count(), list(scratch().iterdir())) == (0, [])


def test_a_researcher_settles_a_level_and_imports_in_the_browser(link, staff, open_as, tmp_path):
    (path := tmp_path / "export.csv").write_text(EXPORT.replace("under 40", "Young"))
    page = open_as(staff.researcher, HOME, PHONE)
    page.get_by_label("Respondents").set_input_files(path)
    page.get_by_role("button", name="Show the preview").click()
    page.get_by_label("Read “Young” in age as").select_option(label="Under 40")
    assert_usable(page)
    page.get_by_role("button", name="Read again").click()
    for name, text in STATEMENT.items():
        page.locator(f"#id_{name}").fill(text)
    page.get_by_role("button", name="Import 3 respondents").click()
    page.get_by_role("heading", name="Importing answers").wait_for()
    work()
    assert set(stored()) == STORED


def test_a_word_is_settled_once_for_all_items_on_its_scale(browse):
    page = upload(browse, "id,V0,V1,V2\n1,Sure,Sure,Sure\n2,Disagree,Sure,\n")
    (name,) = page.context["reading"].asked
    assert "“Sure” in V0 and 2 more items" in page.text
    page = browse.post(page.request["PATH_INFO"] + "adjust/", {name: "=Agree"}, follow=True)
    confirm(browse, page)
    work()
    assert sorted(value for *_, value in stored()) == [2, 4, 4, 4, 4]
