"""The search as a job: what it pairs, what it repeats, and when it is queued."""

from collections import Counter
from dataclasses import replace

import pytest

from items.new_items import NewItem, add_items
from items.review import decisions, lead_actions
from items.similar import lexical, tasks, vectors
from items.similar.decisions import keep_both, reject_one
from items.similar.models import Pair
from llms import embeddings
from studies.jobs import worker
from studies.models import Job
from tests.fixtures.study import new_study

OPEN = "The harbour should open on Sundays."
OPEN_TOO = "On Sundays, the harbour should be open."
OTHER = "Fishing licences cost too much."
DOCTORS = ("Doctors earn too much money.", "Physicians make too much money.")


def search(study):
    job = tasks.queue_search(study=study, by=None)
    worker.run(job)
    job.refresh_from_db()
    assert job.status == Job.Status.DONE, job.message
    return {frozenset(side.item for side in pair.sides) for pair in Pair.objects.undecided()}


def reword(item, text):
    wording = replace(item.revision.wording, text=text)
    return decisions.revise(revision=item.revision, wording=wording, by=None)


def test_a_new_item_is_compared_with_old_ones_which_are_not_read_again(study, write, monkeypatch):
    first, _ = write(OPEN, OTHER)
    assert search(study) == set()
    read, embed = [], lexical.embed
    monkeypatch.setattr(lexical, "embed", lambda texts: read.extend(texts) or embed(texts))
    (second,) = write(OPEN_TOO)
    assert search(study) == search(study) == {frozenset([first, second])}
    assert read == [OPEN_TOO]


def test_twins_are_no_duplicates_even_after_the_twin_is_reworded(study, write):
    (first,) = write(OPEN)
    write(OPEN_TOO, kind="consistency", twin=first)
    assert search(study) == set()
    reword(first, OPEN_TOO)
    assert search(study) == set()


def test_another_studys_items_are_not_compared(study, write):
    (first,) = write(OPEN)
    other = new_study("other")
    add_items(study=other, new=[NewItem("value", first.revision.wording)], by=None)
    assert search(other) == search(study) == set()


def test_a_pair_lapses_at_once_and_returns_with_a_reopened_item(study, staff, write):
    first, second = write(OPEN, OPEN_TOO)
    pair = search(study)
    lead_actions.retire(item=first, reason="Dated.", by=staff.lead)
    assert not Pair.objects.undecided().exists()
    assert search(study) == set()
    lead_actions.reopen(item=first, by=staff.lead)
    assert search(study) == pair != set()
    reword(second, OTHER)
    assert not Pair.objects.undecided().exists()
    assert search(study) == set()
    assert study.vectors.count() == 2


def test_identical_items_get_few_pairs_each_until_only_one_is_left(study, staff, write):
    write(*[OPEN] * 15)
    pairs = search(study)
    assert max(Counter(item for pair in pairs for item in pair).values()) == 6
    assert len(set().union(*pairs)) == 15
    while search(study):
        for pair in Pair.objects.undecided().order_by("pk"):
            if Pair.objects.undecided().filter(pk=pair.pk).exists():
                reject_one(pair=pair, revision=pair.later, by=staff.lead)
    assert study.items.exclude(status="rejected").count() == 1


def test_keeping_pairs_brings_up_the_rest_and_none_twice(study, staff, write):
    write(*[OPEN] * 6)
    shown = []
    while pairs := search(study):
        shown += pairs
        for pair in Pair.objects.undecided():
            keep_both(pair=pair, by=staff.editor)
    assert len(shown) == len(set(shown)) == 15


def test_a_long_search_gives_way_and_goes_on_where_it_was(study, staff, write, monkeypatch):
    monkeypatch.setattr(tasks, "TURN_SECONDS", -1)
    monkeypatch.setattr(vectors, "BATCH", 1)
    write(OPEN, OTHER, OPEN_TOO)
    job = tasks.queue_search(study=study, by=None)
    tasks.search.start(study=study, by=staff.lead, after=job.pk)
    worker.run(job)
    assert study.vectors.count() == 1
    while worker.run_next():
        pass
    assert Pair.objects.count() == 1
    assert set(study.jobs.values_list("status", flat=True)) == {Job.Status.DONE}


def test_changes_queue_one_search(study, staff, write, django_capture_on_commit_callbacks):
    def queued_by(change):
        study.jobs.filter(status=Job.Status.QUEUED).update(status=Job.Status.RUNNING)
        with django_capture_on_commit_callbacks(execute=True):
            change()
        return study.jobs.filter(status=Job.Status.QUEUED).count()

    assert queued_by(lambda: [write(OPEN), write(OTHER), write(OPEN_TOO)]) == 1
    item, other, _ = study.items.all()
    assert queued_by(lambda: decisions.approve(revision=item.revision, by=staff.editor)) == 0
    assert queued_by(lambda: reword(other, "Nets cost too much.")) == 1
    assert queued_by(lambda: lead_actions.retire(item=item, reason="Dated.", by=staff.lead)) == 1
    assert queued_by(lambda: lead_actions.reopen(item=item, by=staff.lead)) == 1


def test_the_model_finds_what_spelling_misses_and_kept_pairs_stay_kept(
    study, staff, write, model_folder, monkeypatch
):
    doctors = write(OPEN, OPEN_TOO, *DOCTORS)[2:]
    assert len(search(study)) == 1
    keep_both(pair=Pair.objects.get(), by=staff.editor)
    monkeypatch.setenv(embeddings.SETTING, str(model_folder))
    assert search(study) == {frozenset(doctors)}
    study.language = "es"
    study.save()
    assert search(study) == set()


@pytest.mark.usefixtures("model_folder")
def test_the_leads_button_gets_the_model_and_compares_anew(client, study, staff, write):
    write(*DOCTORS)
    search(study)
    client.force_login(staff.lead)
    assert "Get the model" in client.get("/studies/harbour/items/similar/").text
    client.post("/studies/harbour/items/similar/model/")
    while worker.run_next():
        pass
    page = client.get("/studies/harbour/items/similar/").text
    assert "Compared by meaning" in page
    assert DOCTORS[1] in page
    assert "Get the model" not in page


def test_a_damaged_model_is_named_and_the_pairs_are_kept(client, study, staff, write, tmp_path):
    write(OPEN, OPEN_TOO)
    search(study)
    (tmp_path / "model/onnx").mkdir(parents=True)
    for name in ("tokenizer.json", "tokenizer_config.json", "onnx/model_quantized.onnx"):
        (tmp_path / "model" / name).write_text("cut short")
    worker.run(tasks.queue_search(study=study, by=None))
    client.force_login(staff.editor)
    page = client.get("/studies/harbour/items/similar/").text
    assert "does not hold a usable copy" in page
    assert OPEN_TOO in page
