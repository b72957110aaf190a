import json
import re
from datetime import timedelta

import pytest
from django.forms.models import model_to_dict
from django.utils import timezone

from studies.jobs import chores
from studies.models import Study
from surveys import keys
from surveys.assignment import dif_audit, leases, wanted
from surveys.dashboard import tasks
from surveys.dashboard.models import Snapshot
from surveys.models import Lease, Level, Link, Survey
from surveys.quality import settings
from surveys.quality.rules import PRESETS
from surveys.respondent import admission, withdrawal
from surveys.setup import links
from tests.fixtures.site import PHONE, assert_usable
from tests.surveys.dashboard.crowd import arrive

PAGE, HOME = "/studies/harbour/survey/", "/studies/harbour/"
YOUNG, OLD = "Under 40", "40 or over"


@pytest.fixture
def look(client, staff):
    """The page after the worker's next round."""

    def get(user=staff.lead, path=PAGE):
        chores.do_all()
        client.force_login(user)
        return client.get(path)

    return get


def batched(page):
    """All that comes from the snapshot, less the notices about staff's own changes."""
    parts = re.findall(r'id="(?:recruit|precision|strata)".*?</section>', page.text, re.DOTALL)
    assert len(parts) == 3
    return re.sub(r'<p class="notice.*?</p>', "", "".join(parts))


def ages(page):
    return {row.label: row for row in page.context["tables"][0].rows}


def exclude(link, is_excluded=True):
    links.set_excluded(link=link, is_excluded=is_excluded, reason="A test", by=None)


def test_deleted_respondents_are_not_said_never_to_have_come(study, look):
    assert "Nobody has joined yet" in look().text
    Study.objects.update(closed_on="2020-01-01", keep_until="2020-02-01", is_forgotten=True)
    page = look().text
    assert "The respondents were deleted" in page
    assert "Nobody has joined yet" not in page


def test_nothing_by_stratum_moves_until_ten_more_have_come(link, look):
    arrive(link, 9, age=YOUNG)
    assert 'id="strata"' not in look().text
    arrive(link, 10, age=YOUNG)
    arrive(link, 14, age=OLD)
    before = batched(look())
    for age in [OLD, YOUNG, *[OLD] * 7]:  # these cross both 14 to 15 and 19 to 20
        arrive(link, age=age)
        assert batched(look()) == before
    arrive(link, age=OLD)
    assert [row.people for row in ages(look()).values()] == [20, 20]
    assert look().context["total"].answering == 43


def test_withdrawals_rules_and_exclusions_single_nobody_out(link, study, look):
    lone, hall = (Link.objects.create(slug=slug, wave=link.wave) for slug in ("lone", "hall"))
    arrive(lone, age=OLD)
    arrive(hall, 10, age=YOUNG)
    first, *_ = arrive(link, 14, age=OLD)
    before = batched(look())
    passing = arrive(link, 9, age=YOUNG)
    for change in (
        lambda: [withdrawal.withdraw(study=study, key=person.pk) for person in passing],
        lambda: arrive(link, age=OLD),
        lambda: exclude(lone),
        lambda: exclude(hall),
        lambda: exclude(hall, False),
        lambda: withdrawal.withdraw(study=study, key=first.pk),
        lambda: settings.change(study=study, rules=PRESETS["kornat"], by=None),
        lambda: arrive(lone, 10, age=OLD),
    ):
        change()
        assert batched(look()) == before
    assert "This page follows once ten more" in look().text

    arrive(link, 10, age=YOUNG)
    assert [row.people for row in ages(look()).values()] == [20, 10]
    before = batched(look())
    exclude(lone, False)
    assert batched(look()) == before


def test_flags_by_stratum_wait_for_ten_more_flagged_people(link, look):
    for age, flagged in ((YOUNG, 14), (OLD, 10)):
        arrive(link, flagged, age=age, milliseconds=500)
        arrive(link, 10, age=age)
    assert [(row.flagged, row.flagged_percent) for row in ages(look()).values()] == [(10, 50)] * 2
    arrive(link, age=YOUNG, milliseconds=500)
    arrive(link, 9, age=OLD)
    rows = ages(look())
    assert (rows[YOUNG].people, rows[YOUNG].flagged) == (30, 10)
    arrive(link, 10, age=OLD, milliseconds=500)
    assert [row.flagged for row in ages(look()).values()] == [20, 20]


def test_whom_to_recruit_comes_from_shown_cells_and_is_kept_from_field_staff(link, staff, look):
    arrive(link, 26, age=YOUNG, trade="Other")
    arrive(link, 12, age=OLD, trade="Other")
    arrive(link, 2, trade="Fishing")
    for quota, short in ((None, 20), (12, 0), (13, 0), (50, 40)):
        Level.objects.filter(label=OLD).update(quota=quota)
        assert ages(look())[OLD].short == short
    page = look()
    assert [row.label for row in page.context["recruit"]] == [OLD]
    assert [row.people for row in page.context["tables"][1].rows] == [None, None]
    for path in (PAGE, HOME):
        assert OLD in look(path=path).text
        assert not re.search(f"{OLD}|{YOUNG}|Fishing", look(staff.field, path).text)

    stored = json.dumps(model_to_dict(Snapshot.objects.get()), default=str)
    assert not re.search(r"\d{10}|\d:\d\d", stored)  # no key and no time of day


def test_whom_to_recruit_leads_to_a_hidden_group_that_is_far_short(link, study, look):
    age = study.strata.get(name="age")
    age.levels.create(label="60 or over", position=3, target=0.25)
    for label, target in ((YOUNG, 0.4), (OLD, 0.35)):
        age.levels.filter(label=label).update(target=target)
    Level.objects.filter(stratum__name="trade").update(target=0.5)
    arrive(link, 60, age=YOUNG, trade="Other")
    arrive(link, 37, age=OLD, trade="Fishing")
    arrive(link, 3, age="60 or over", trade="Other")
    page = look()
    first, second = page.context["recruit"]
    assert (first.label, first.people, first.short, second.label) == (
        "60 or over",
        None,
        16,
        "Fishing",
    )
    assert [row.people for row in ages(page).values()] == [60, None, None]
    assert "Under 10" in page.text
    arrive(link, 7, age="60 or over")
    assert batched(look()) == batched(page)
    # A plan's quotas are for the whole study, and every group is still far from its own.
    for label, quota in ((YOUNG, 400), (OLD, 350), ("60 or over", 250)):
        age.levels.filter(label=label).update(quota=quota)
    assert [row.label for row in look().context["recruit"]][:3] == ["60 or over", OLD, YOUNG]


def test_an_assumed_share_is_a_target_and_is_marked(link, look):
    Level.objects.filter(label="Fishing").update(assumed_share=0.5)
    arrive(link, 10, trade="Fishing")
    arrive(link, 30, trade="Other")
    page = look()
    assert [(row.label, row.short) for row in page.context["recruit"]][-1] == ("Fishing", 10)
    assert "Assumed" in page.text


def test_each_kind_and_the_audit_are_held_to_their_own_sizes(link, study, look):
    wanted.set_sizes(study=study, sizes={"value": 80, "knowledge": 10}, by=None)
    dif_audit.set_count(study=study, count=1, by=None)
    arrive(link, 40, age=OLD)
    precision = look().context["precision"]
    found = [(goal.kind, goal.wanted, goal.items, goal.short) for goal in precision.goals]
    assert found == [("value", 80, 6, 6), ("knowledge", 10, 6, 0), ("knowledge", 600, 1, 1)]
    assert [goal.percent for goal in precision.goals] == pytest.approx([50, 100, 7], abs=7)
    assert (precision.short, precision.items) == (7, 12)
    # The audited item has been in every block, and can be in each only once.
    assert 550 <= precision.blocks <= 560


def test_precision_leaves_out_the_flagged_and_tells_how_many_blocks_it_takes(link, study, look):
    Survey.objects.update(wanted_size=60, kind_sizes={"knowledge": 60})
    arrive(link, 36, age=OLD)
    arrive(link, 12, age=OLD, milliseconds=500)
    assert min(study.tallies.values_list("size", flat=True)) > 39
    precision = look().context["precision"]
    assert precision.short == 12 == sum(band.items for band in precision.bands)
    assert max(size for size, _ in precision.standing.values()) <= 30
    # 48 blocks brought each item about halfway.
    assert 40 <= precision.blocks <= 65
    Survey.objects.update(wanted_size=10, kind_sizes={})
    assert (look().context["precision"].short, look().context["precision"].blocks) == (0, 0)


def test_drop_off_counts_each_step_and_where_blocks_were_left(link, study, look):
    admission.join(link=link, secret=keys.new_secret(), consent=study.consents.latest())
    arrive(link, answers=0)
    arrive(link, 2, answers=2)
    Lease.objects.update(expires_at=timezone.now() - timedelta(hours=1))
    leases.expire_everywhere()
    arrive(link, answers=5)  # still at it
    arrive(link, 3)
    pilot = study.waves.create(name="Trial", is_pilot=True, state="open")
    arrive(Link.objects.create(slug="trial", wave=pilot), 10, age=OLD)
    page = look(path=f"{PAGE}?wave={link.wave_id}")
    assert [count for _, count in page.context["funnel"].steps] == [8, 7, 6, 3]
    assert page.context["stops"] == [(0, 1), (1, 0), (2, 2)]
    assert [counts.consented for counts in page.context["links"].values()] == [8, 10]
    assert page.context["snapshot"] is None


def test_the_page_only_reads_in_constant_queries_and_marks_the_simulated(
    link, study, client, look, count_queries
):
    assert "Nobody has joined yet" in look().text
    arrive(link, 10, age=OLD)
    client.get(PAGE)
    assert not Snapshot.objects.exists()
    assert "simulated" not in look().text
    queries = count_queries(client.get, PAGE)
    for slug in ("a", "b"):
        arrive(Link.objects.create(slug=slug, wave=link.wave), 5, age=YOUNG)
    study.respondents.update(simulated=True)
    for section in re.findall(r"<section.*?</section>", look().text, re.DOTALL):
        assert "simulated" in section
    assert count_queries(client.get, PAGE) == queries


def test_the_worker_rests_after_a_long_recount(link, look, monkeypatch):
    monkeypatch.setattr(tasks, "REST_PER_SECOND", 10**9)
    monkeypatch.setattr(tasks, "_resting_until", {})
    for _ in range(2):
        arrive(link, 10, age=OLD)
        assert look().context["snapshot"].people == 10
    tasks._resting_until.clear()
    assert look().context["snapshot"].people == 20


def test_both_pages_are_usable_on_a_phone(transactional_db, link, staff, open_as):
    arrive(link, 25, age=YOUNG)
    arrive(link, 10, age=OLD, milliseconds=500)
    chores.do_all()
    page = open_as(staff.lead, PAGE, PHONE)
    assert_usable(page)
    page.get_by_role("button", name="Menu").click()
    page.get_by_role("link", name="Quality", exact=True).click()
    page.get_by_role("button", name="Use KorNAT’s rule").click()
    assert "fewer than three pairs" in page.locator("main").inner_text()
    page.get_by_text("Set your own rules").click()
    assert_usable(page)
