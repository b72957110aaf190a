"""Every decision that a person can be asked for reaches their home page and their counts."""

import shutil
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.conf import settings
from django.db import transaction
from django.test import RequestFactory
from django.utils import timezone

from coins.models import Scheme
from governance.register import misuse
from governance.releases.decisions import publish as publish_release
from items.oversight import samples
from items.review import decisions, queue
from items.review.decisions import Notes
from items.translations import languages
from items.translations import services as translations
from scoring.leaderboard.services import publish, take_down
from studies import navigation, waiting
from studies.access import enter
from studies.accounts import staff as staffing
from studies.home import steps
from studies.models import Role, Study, User
from surveys.models import Level
from surveys.setup import waves
from tests.fixtures.instruments import add_people
from tests.fixtures.study import knowledge_row, new_study, value_row
from tests.governance.applicants import applicant, approve, offer, submit, unhurried  # noqa: F401
from tests.governance.fixtures import propose_release
from tests.llms.stored import endpoint_of
from tests.scoring.runs import site as scoring_site
from tests.studies.home.visits import HOME, titles, visit
from tests.surveys.pace.test_surges import join
from weighting.imports.models import Import
from weighting.runs.tasks import weigh_study

CASES = {}


def asks(title, *roles):
    """Register a function that leaves one thing waiting for these roles, and for no other."""

    def register(cause):
        CASES[title] = (cause, set(roles))
        return cause

    return register


EDITORS = ("editor", "expert")
CURATORS = ("lead", *EDITORS)


@asks("Review 1 item", *EDITORS)
def a_draft(site):
    site.add_items(value_row("N1"))


@asks("Settle 1 dispute", "lead")
def a_dispute(site):
    (item,) = site.add_items(value_row("N1"))
    decisions.approve(revision=item.revision, by=site.staff.editor)
    decisions.reject(revision=item.revision, by=site.staff.editor2, notes=Notes(comment="No."))


@asks("Find a reviewer for 1 item", "lead")
def a_knowledge_item_and_no_expert(site):
    (item,) = site.add_items(knowledge_row("N1"))
    decisions.approve(revision=item.revision, by=site.staff.editor)
    staffing.set_roles(study=site.study, user=site.staff.expert, roles=[Role.EDITOR], by=None)


@asks("Vet 1 theme", "expert")
def a_theme(site):
    site.study.topics.create(name="Tides", pool="knowledge")


@asks("Add a subject expert", "lead")
def a_theme_and_no_expert(site):
    a_theme(site)
    staffing.set_roles(study=site.study, user=site.staff.expert, roles=[Role.EDITOR], by=None)


@asks("Rate 2 items blind", *EDITORS)
def a_sample(site):
    raters = [site.staff.editor, site.staff.expert]
    samples.draw(study=site.study, size=2, editors=raters, seed=1, by=site.staff.lead)


@asks("Translate 12 items", *EDITORS)
def a_language(site):
    languages.offer(study=site.study, code="es", is_offered=True, by=None)


@asks("Approve 1 translation", "expert")
def a_translation(site):
    a_language(site)
    revision = site.study.items.get(code="V0").revision
    for seen, text in enumerate(["Primera.", "Segunda."]):
        words = translations.Words(text, tuple(f"{each}o" for each in revision.options))
        translations.write(
            revision=revision, language="es", words=words, seen=seen, by=site.staff.editor
        )


@asks("Decide on 1 pair of near-duplicates", *CURATORS)
def a_pair(site):
    earlier, later = (item.revision for item in site.study.items.all()[:2])
    site.study.similar_pairs.create(earlier=earlier, later=later, likeness=0.95)


@asks("Accept or dismiss 1 suggested topic", *CURATORS)
def a_suggestion(site):
    source = site.study.sources.create(title="Log", text="Nets.", digest="1")
    site.study.suggestions.create(key="net", phrase="nets", score=1, source_ids=[source.pk])


@asks("Accept or dismiss 1 article", *CURATORS)
def an_article_with_a_topic_and_one_without(site):
    outlet = site.study.outlets.create(address="http://example.org/", key="1", name="Herald")
    matched, _ = (site.study.articles.create(outlet=outlet, key=key, url=key) for key in "ab")
    matched.matches.create(topic=site.study.topics.create(name="Nets"), place="title")


@asks("Retry or dismiss 1 source that could not be read", *CURATORS)
def a_failed_fetch(site):
    site.study.arrivals.create(kind="url", name="http://example.org/", digest="1", status="failed")


@asks("Look at a surge of people on a link", "lead", "field", "researcher", "governance")
def a_surge(site):
    join(site.link, 40)


@asks("Renew the ethics approval", "lead", "governance")
def an_approval_that_lapses(site):
    today = site.study.today()
    dates = {"approved_on": today, "expires_on": today + timedelta(days=9)}
    waves.record_approval(study=site.study, board="Board", reference="2", by=None, **dates)


@asks("Decide on 1 named group", "governance")
def a_group(site):
    site.study.named_groups.create(name="Young").levels.set(Level.objects.all()[:1])


@asks("Restock 1 reward", "lead")
def a_reward_that_runs_out(site):
    Scheme.objects.update_or_create(study=site.study, defaults={"state": "running"})
    reward = site.study.rewards.create(name="Mug", price=5, cost=1)
    site.study.venues.create().stock.create(reward=reward, supplied=10, handed=8)


@asks("Finish 1 import of answers that stopped", "researcher")
def half_an_import(site):
    today, job = site.study.today(), site.study.jobs.create(kind="import", status="failed")
    Import.objects.create(
        study=site.study,
        name="Panel",
        fielded_from=today,
        fielded_to=today,
        made_by=site.staff.researcher,
        link=site.link,
        job=job,
        **dict.fromkeys(["people", "simulated", "answers", "knows_ids"], 0),
        reading={},
    )


@asks("Look into 1 mail that could not be sent", "lead")
def a_failed_mail(site):
    site.study.mail.create(to="a@example.org", subject="Hello", body="", status="failed")


@asks("Look at 1 job of yours that stopped", "researcher")
def a_failed_job(site):
    job = weigh_study.start(study=site.study, by=site.staff.researcher)
    site.study.jobs.filter(pk=job.pk).update(status="failed")


@asks("Confirm that the answers are to be deleted", "lead")
def a_calendar_that_jumped(site):
    yesterday = site.study.today() - timedelta(days=1)
    Study.objects.update(closed_on=yesterday, keep_until=yesterday)


@asks("Set your email address", "governance")
def a_voter_without_an_address(site):
    User.objects.update(email="")


def a_release(site, **fields):
    offered = offer(site.study)
    site.study.releases.filter(pk=offered.pk).update(**fields)
    return site.study.releases.get(pk=offered.pk)


@asks("Handle 1 report of misuse", "governance")
def a_report(site):
    misuse.report(study=site.study, text="They sold it.")


@asks("Vote on 1 request for the data", "governance")
def a_request(site):
    return submit(applicant("ada@example.org"), a_release(site))


@asks("Follow up 1 late usage report", "governance")
def a_late_report(site):
    approve(a_request(site), [site.staff.governance, site.second_voter])
    site.study.grants.update(report_due_on=site.study.today() - timedelta(days=1))


@asks("Publish or decline a proposed release", "governance")
def a_proposal(site):
    for name in ("weighting", "releases"):  # Rolled-back jobs had the same ids.
        shutil.rmtree(settings.CIVIQ_HOME / name, ignore_errors=True)
    site.replayed(_propose, site.link, site.study, site.staff, folders=("weighting", "releases"))


def _propose(link, study, staff):
    add_people(link, 120)
    propose_release(study, staff)


@asks("Approve or decline new findings", "governance")
def findings_that_wait(site):
    a_proposal(site)
    publish_release(release=site.study.releases.get(), by=None, findings_read=0)


@asks("Choose findings for the public site", "lead", "researcher")
def a_release_without_findings(site):
    findings_that_wait(site)
    site.study.releases.get().selections.all().delete()


@asks("Add governance staff", "lead")
@asks("Lower the quorum, or ask the lead for more voters", "governance")
def one_voter(site):
    a_release(site)
    site.study.memberships.filter(user=site.second_voter).delete()


@asks("Add a model’s endpoint", "lead")
def an_administrator_and_no_model(site):
    a_release(site)
    User.objects.filter(pk=site.staff.lead.pk).update(is_superuser=True)


@asks("Decide on 1 more endpoint", "governance")
def a_second_endpoint(site):
    a_release(site)
    first, _ = (endpoint_of(site.study, name=name) for name in "AB")
    scoring_site.approve(first, site.study)


@asks("Decide whether to publish 1 run", "researcher", "governance")
def a_scored_run(site):
    release = a_release(site)
    summary = {"missing": 0, "has_all_prompts": True, "thresholds": {}}
    return site.study.scoring_runs.create(
        number=1, release=release, source="recorded", model="m", job=release.job, summary=summary
    )


@asks("Ask 1 model what is new in the release", "researcher")
def a_carried_run_with_new_prompts(site):
    release = a_release(site)
    job = site.study.jobs.create(kind="scoring", status="spent")
    about = {"release": release, "source": "endpoint", "model": "m"}
    earlier = site.study.scoring_runs.create(number=1, job=release.job, **about)
    site.study.scoring_runs.create(number=2, job=job, carried_from=earlier, **about)


@asks("Check 1 of the judge’s verdicts", "researcher")
def a_verdict(site):
    a_scored_run(site).verdicts.create(position=1, entries=[], statement="Fish.", grade=2)


@asks("Build the codebook", "researcher")
def a_release_with_open_prompts(site):
    a_release(site, card={"contents": {"items": 1, "kinds": [["prompt", 1]]}})


@pytest.fixture
def site(study, staff, link, covenant, add_items, unhurried, replayed):  # noqa: F811
    second_voter = staffing.add(study=study, username="second", roles=[Role.GOVERNANCE], by=None)
    User.objects.update(email="staff@example.org")
    study.topics.update(vetted_by=staff.expert)
    return SimpleNamespace(**locals())


def request_of(user):
    request = RequestFactory().get(HOME)
    request.user = User.objects.get(pk=user.pk)
    enter(request, "harbour")
    return request


def task_of(user, title):
    return next((task for task in waiting.tasks(request_of(user)) if task.title == title), None)


def test_each_decision_reaches_its_roles_with_a_count_and_a_page_that_opens(site):
    people = {role.value: getattr(site.staff, role.value) for role in Role}
    before = {task.title for user in people.values() for task in waiting.tasks(request_of(user))}
    assert before == {"Bring people to the survey"}
    covered = set()
    for title, (cause, roles) in CASES.items():
        with transaction.atomic():
            site.study.refresh_from_db()
            cause(site)
            asked = {role: task for role, user in people.items() if (task := task_of(user, title))}
            assert set(asked) == roles, title
            for task in asked.values():
                places = navigation.navigation_for(task.request).places
                everything = sum(each.count for each in waiting.tasks(task.request))
                assert sum(place.count for place in places) == everything, title
            assert title in visit(task.request.user).text
            visit(task.request.user, task.url)
            covered.add(task.duty)
            transaction.set_rollback(True)
    once = {step.task for step in steps.STEPS}
    assert {duty.one for duty in waiting.DUTIES if duty not in covered} <= once


# Every stored state in which something can rest, and what it asks of a person, if anything.
STATES = {
    "items.Item.status": "Review 1 item",
    "items.Suggestion.status": "Accept or dismiss 1 suggested topic",
    "items.Arrival.status": "Retry or dismiss 1 source that could not be read",
    "items.Article.status": "Accept or dismiss 1 article",
    "surveys.NamedGroup.decision": "Decide on 1 named group",
    "surveys.Wave.state": "Open the survey",
    "weighting.Import.state": "Finish 1 import of answers that stopped",
    "governance.Release.status": "Publish or decline a proposed release",
    "governance.Selection.status": "Approve or decline new findings",
    "governance.Application.status": "Vote on 1 request for the data",
    "studies.Job.status": "Look at 1 job of yours that stopped",
    "studies.Mail.status": "Look into 1 mail that could not be sent",
    "items.Review.decision": None,  # It is a decision that was already taken.
    "items.Article.decision": None,  # So is this.
    "surveys.Answer.status": None,  # It waits on a respondent.
    "weighting.Export.state": None,  # It waits on a worker.
    "coins.Scheme.state": None,  # A study need not pay.
}


def test_a_new_kind_of_state_must_say_whom_it_waits_on():
    fields = (field for model in apps.get_models() for field in model._meta.fields)
    named = (field for field in fields if field.name in ("status", "state", "decision"))
    assert {str(field) for field in named} == set(STATES)
    assert set(filter(None, STATES.values())) <= {duty.one for duty in waiting.DUTIES}


def test_seven_themes_are_the_experts_next_step_until_each_is_vetted(site):
    for number in range(7):
        site.study.topics.create(name=f"Theme {number}", pool="knowledge")
    page = visit(site.staff.expert)
    assert page.context["tasks"][0].title == "Vet 7 themes"
    assert "Nothing waits" not in page.text
    assert waiting.counts_by_tab(request_of(site.staff.expert)) == {"topic-coverage": 7}
    theme = visit(site.staff.expert, page.context["tasks"][0].url).context["topic"]
    for _ in range(7):
        vetted = page.client.post(
            f"{HOME}topics/{theme.pk}/vet/", {"name": theme.name}, follow=True
        )
        theme = vetted.context["next_theme"]()
    assert theme is None
    assert "Nothing waits for you" in visit(site.staff.expert).text


def test_an_item_that_a_colleague_has_open_is_not_counted(site):
    a_draft(site)
    queue.draw(study=site.study, editor=site.staff.editor)
    assert (titles(site.staff.editor), titles(site.staff.expert)) == (["Review 1 item"], [])


def test_a_run_that_was_taken_down_is_not_asked_about_again(site):
    run, title = a_scored_run(site), "Decide whether to publish 1 run"
    publish(run=run, by=None)
    assert not task_of(site.staff.researcher, title)
    take_down(run=run, by=None)
    assert not task_of(site.staff.researcher, title)


def test_a_job_that_stopped_is_forgotten_once_it_is_old_or_started_again(site):
    title, jobs = "Look at 1 job of yours that stopped", site.study.jobs
    a_failed_job(site)
    a_failed_job(site)
    assert task_of(site.staff.researcher, title)
    jobs.update(queued_at=timezone.now() - timedelta(days=4))
    assert not task_of(site.staff.researcher, title)


def test_another_studys_work_is_not_counted(site):
    other = new_study("other")
    staffing.add(study=other, username="expert", roles=[Role.EXPERT], by=None)
    other.topics.create(name="Tides", pool="knowledge")
    assert titles(site.staff.expert) == []


def test_a_count_stops_at_its_limit(site, monkeypatch):
    monkeypatch.setattr(waiting, "MOST", 2)
    for number in range(5):
        site.study.topics.create(name=f"Theme {number}", pool="knowledge")
    assert titles(site.staff.expert) == ["Vet 2+ themes"]
