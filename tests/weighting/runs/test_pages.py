import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from studies.jobs import worker
from surveys import keys
from surveys.models import Answer
from tests.fixtures.instruments import add_people
from tests.fixtures.study import JOIN
from weighting.runs import storage
from weighting.runs.membership import weights_in

WEIGHTING = "/studies/harbour/weighting/"


def weigh(client, staff):
    client.force_login(staff.researcher)
    job = client.post(f"{WEIGHTING}start/").url
    worker.run_next()
    return client.get(job, follow=True)


def test_weighing_before_anyone_answered_says_so(client, staff):
    assert "Nobody has answered an item" in weigh(client, staff).text


def test_targets_that_cannot_be_met_are_named_and_leave_no_run(client, study, staff, new_phone):
    new_phone(age="Under 40").finish(q1=4)
    page = weigh(client, staff).text
    assert "40 or over" in page
    assert "Recruit from that group" in page
    assert not study.weighting_runs.exists()


def test_a_run_offers_its_own_files_only_and_records_each_download(client, study, staff, new_phone):
    for age in ("Under 40", "40 or over"):
        new_phone(age=age).finish(q1=4)
    run = weigh(client, staff).request["PATH_INFO"]
    assert client.get(f"{run}files/weights.csv").getvalue().count(b"\nr-") == 2
    assert client.get(f"{run}files/..").status_code == 404
    assert study.audit_trail.get(action="run.downloaded").detail == {"file": "weights.csv"}


def test_withdrawing_takes_a_person_out_of_a_stored_run(client, staff, new_phone):
    phones = [new_phone(age=age) for age in ("Under 40", "40 or over")]
    for phone in phones:
        phone.finish(q1=4)
    run = weigh(client, staff).request["PATH_INFO"]
    phones[0].post(f"{JOIN}withdraw/", {"confirm": 1})
    assert client.get(f"{run}files/weights.csv").getvalue().count(b"\nr-") == 1


def set_up(client, staff, address="new/", **choices):
    client.force_login(staff.researcher)
    response = client.post(
        WEIGHTING + address, {"method": "rake", "margins": "age", "with_flagged": "on"} | choices
    )
    worker.run_next()
    return response


@pytest.fixture
def phones(new_phone):
    people = [new_phone(age=age) for age in ("Under 40", "Under 40", "40 or over")]
    for phone, option in zip(people, (4, 4, 1), strict=True):
        phone.finish(**{f"q{number}": option for number in range(1, 11)})
    return people


def test_runs_keep_their_settings_and_input_hash_and_can_be_compared(
    client, study, staff, phones, new_phone
):
    set_up(client, staff, label="<Raked>", subgroups="age", replicates=5)
    set_up(client, staff, merge="age | under 40 | 40 or over")
    first, second = study.weighting_runs.order_by("pk")
    assert first.input_hash == second.input_hash
    page = client.get(first.get_absolute_url()).text
    assert all(part in page for part in ("&lt;Raked&gt;", "subgroups.csv", first.input_hash))
    compared = client.get(f"{WEIGHTING}compare/", {"run": [first.pk, second.pk]})
    assert "only their settings" in compared.text
    # On an item that all three answered, the two young people go from a quarter to two thirds.
    moves = [item.points for item in compared.context["comparison"].most_moved]
    assert pytest.approx(100 * (2 / 3 - 1 / 4)) in moves
    assert "exactly two" in client.get(f"{WEIGHTING}compare/?run=x", follow=True).text

    new_phone(age="40 or over").finish(q1=2)
    set_up(client, staff)
    assert study.weighting_runs.get(number=3).input_hash != first.input_hash
    phones[0].post(f"{JOIN}withdraw/", {"confirm": 1})
    assert (first.folder / "replicates.csv").read_text().count("\nr-") == 2


def test_uploaded_targets_stand_in_for_the_studys_and_can_be_used_again(
    client, study, staff, phones
):
    text = b"Variable;Level;Target\nage;under 40;90%\nage;40 or over;10%\n"
    set_up(client, staff, upload=SimpleUploadedFile("mine.csv", text))
    set_up(client, staff, f"{study.weighting_runs.get().pk}/again/", keeps_upload="on")
    assert [run.summary["min_weight"] for run in study.weighting_runs.all()] == pytest.approx(
        [0.3] * 2
    )


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"method": "logit"}, "needs bounds"),
        ({"low": 0.5}, "will not do"),
        ({"margins": []}, "one margin"),
    ],
)
def test_choices_that_clash_are_refused_on_the_form(client, study, staff, link, choices, message):
    assert message in set_up(client, staff, **choices).text
    assert not study.jobs.filter(kind="weighting.weigh").exists()


def test_a_link_can_be_left_out_of_one_run(client, study, staff, link, phones):
    job = set_up(client, staff, without_links=link.slug).url
    assert "marks every respondent as excluded" in client.get(job).text


def test_a_draw_that_is_left_out_has_no_say_in_the_base_weights_of_the_rest(
    client, study, staff, link, new_phone
):
    new_phone(age="Under 40").finish(q1=4)
    new_phone(age="40 or over").finish(q1=4)
    for slug, probability in (("kept", 0.5), ("left-out", 0.01)):
        drawn = link.wave.links.create(slug=slug)
        new_phone(drawn, age="Under 40").finish(q1=4)
        drawn.respondents.update(probability=probability)
    set_up(client, staff, without_links="left-out")
    weights = weights_in(study.weighting_runs.get().folder)
    young = study.respondents.filter(demographics__age="Under 40").exclude(link__slug="left-out")
    ticketed, walk_in = (weights[keys.exported_id(person.pk)] for person in young)
    assert ticketed == pytest.approx(walk_in)


def test_the_list_takes_as_many_queries_for_many_runs(client, staff, phones, count_queries):
    set_up(client, staff)
    few = count_queries(client.get, WEIGHTING)
    set_up(client, staff)
    assert count_queries(client.get, WEIGHTING) == few


def test_a_refused_run_keeps_its_settings_for_the_next_try(client, staff, phones):
    cells = SimpleUploadedFile("mine.csv", b"age,count\nYoung,300\n40 or over,700\n")
    page = client.get(set_up(client, staff, low=0.25, high=4, upload=cells).url).text
    assert "has no target" in page
    assert "--value-labels" not in page
    assert "Change its settings" in client.get(WEIGHTING).text
    form = client.get(f"{WEIGHTING}new/").context["form"]
    assert (form["low"].value(), form["keeps_upload"].value()) == (0.25, True)
    set_up(client, staff)
    assert client.get(f"{WEIGHTING}new/").context["form"]["low"].value() is None


def test_the_usual_run_models_every_stratum_with_or_without_targets(
    client, study, staff, new_phone
):
    for age in ("Under 40", "40 or over"):
        new_phone(age=age, trade=study.strata.get(name="trade").levels.first().label).finish(q1=4)
    page = weigh(client, staff)
    run = page.request["PATH_INFO"]
    assert {"modelled.csv", "model_check.csv"} <= set(page.context["downloads"])
    assert b"\ntrade," in client.get(f"{run}files/modelled.csv").getvalue()
    assert study.weighting_runs.get().chosen.margins == ["age"]


@pytest.mark.parametrize(
    ("choices", "is_modelled"),
    [({"modelled": "on"}, True), ({}, False), ({"modelled": "on", "method": "kornat"}, False)],
)
def test_the_form_models_if_asked_and_able(client, study, staff, phones, choices, is_modelled):
    set_up(client, staff, **choices)
    run = study.weighting_runs.get()
    assert run.chosen.modelled == (run.folder / "modelled.csv").exists() == is_modelled
    assert client.get(f"{WEIGHTING}new/").context["form"]["modelled"].value()


def test_a_run_stored_before_there_was_a_model_stays_unmodelled(client, study, staff, phones):
    set_up(client, staff)
    run = study.weighting_runs.get()
    del run.choices["modelled"]
    run.save()
    assert client.get(run.get_absolute_url()).context["choices"]["Modelled shares"] == "No"
    assert client.get(f"{WEIGHTING}{run.pk}/again/").context["form"]["modelled"].value()


def test_a_stratum_without_targets_keeps_the_studys_order(client, study, staff, phones):
    trade = study.strata.get(name="trade")
    trade.levels.all().delete()
    for position, label in enumerate(labels := ["Nets", "Boats", "Prefer not to say"]):
        trade.levels.create(label=label, position=position)
    for person, label in zip(study.respondents.all(), labels, strict=True):
        person.demographics["trade"] = label
        person.save()
    set_up(client, staff, subgroups="trade", modelled="on")
    page = client.get(study.weighting_runs.get().get_absolute_url())
    names = [verdict.name for verdict in page.context["verdicts"]]
    assert names == ["Everyone", "trade: Nets", "trade: Boats"]
    assert "too few answers to check the model" in page.text


def test_what_the_model_found_is_deleted_with_the_answers(client, study, staff, phones):
    set_up(client, staff, subgroups="age", modelled="on")
    run = study.weighting_runs.get()
    assert "age: Under 40" in client.get(run.get_absolute_url()).text
    storage.forget_all(run)
    assert "age: Under 40" not in client.get(run.get_absolute_url()).text
    assert not list(run.folder.glob("model*"))


@pytest.mark.parametrize(
    ("events", "left_out", "clusters"), [(1, [], None), (2, [], 2), (2, ["event-1"], None)]
)
def test_the_usual_run_takes_events_as_clusters_where_two_are_weighed(
    client, study, staff, link, new_phone, events, left_out, clusters
):
    for number in range(events):
        event = study.events.create(name=f"Fair {number}", held_on="2026-01-01")
        poster = link.wave.links.create(slug=f"event-{number}", event=event)
        for age in ("Under 40", "40 or over"):
            new_phone(poster, age=age).finish(q1=4)
    link.wave.links.filter(slug__in=left_out).update(exclusion="test")
    page = weigh(client, staff).text
    run = study.weighting_runs.get()
    assert (run.summary["clusters"], run.chosen.by_event) == (clusters, bool(clusters))
    assert ("came from one event" in page) == (clusters is None)


def test_a_failed_job_leads_to_its_own_settings_even_after_a_later_run(client, staff, link, phones):
    job = set_up(client, staff, trim=4, without_links=link.slug).url
    set_up(client, staff)
    address = re.search(r'href="([^"]+)">Change its settings', client.get(job).text)[1]
    assert client.get(address).context["form"]["trim"].value() == 4
    assert client.get(f"{WEIGHTING}new/?job=x").context["form"]["trim"].value() is None


def test_the_page_names_links_counts_warnings_and_agrees_with_the_report(
    client, study, staff, link
):
    add_people(link, 60)
    add_people(link.wave.links.create(slug="import-65", name="<Paper>"), 2)
    Answer.objects.filter(item__code="V1").update(value=1)
    Answer.objects.filter(item__code="V1", respondent__demographics__age="Under 40").update(value=4)
    Answer.objects.filter(item__code="V1", respondent__in=link.respondents.all()[:6]).update(
        value=2
    )
    page = client.get(
        set_up(client, staff, subgroups="age", without_links="import-65").url, follow=True
    ).text
    run = study.weighting_runs.get()
    assert (page.count("&lt;Paper&gt;"), page.count("import-65")) == (2, 0)
    assert f"<summary>{len(run.summary['warnings'])} warning" in page
    found = re.search(r"\d+ of \d+ comparisons shows? a real difference, on \d+ item", page)
    assert found[0] in (run.folder / "report.html").read_text()
