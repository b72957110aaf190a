from dataclasses import replace

import pytest
from django.core.exceptions import PermissionDenied

from civiq import presets
from civiq.presets.apply import create_study
from studies.errors import Refused
from surveys.groups import approvals
from surveys.groups.models import definitions_of, groups_of
from surveys.groups.services import Plan, edit_group, remove_group
from surveys.setup import strata
from tabular.errors import InputError
from tests.fixtures.site import PHONE, assert_usable
from tests.fixtures.study import PRESET
from tests.surveys.groups.conftest import YOUNG_FISHERS
from tests.surveys.setup.conftest import SURVEY, actions, shown

TYPED = {"name": " Young  fishers", "levels-age": "Under 40", "levels-trade": "Fishing"}
TYPED |= {"match": "all"}
IN_WORDS = "People whose age is “Under 40”, and whose trade is “Fishing”."


def approve(group):
    approvals.decide(group=group, approves=True, seen=group.definition.digest, by=None)


def test_a_group_is_read_back_before_it_is_saved_and_is_saved_once(desk, study):
    researcher = desk("researcher")
    assert IN_WORDS in researcher.send("groups/add/", TYPED, check="").text
    assert definitions_of(study) == []
    for _ in range(2):
        assert IN_WORDS in researcher.send("groups/add/", TYPED, target="7,5%", source="A").text
    assert definitions_of(study) == [replace(YOUNG_FISHERS, target=0.075)]
    assert actions(study, "group.") == ["added"]


UNSOUND = [
    ({"name": "ALL"}, "the whole population"),
    ({"name": "Trade"}, "the name of a stratum"),
    ({"name": "Base weight"}, "a column in exports"),
    ({"name": "young-Fishers"}, "the name of another group"),
    ({"name": "=1+1"}, "start with a letter"),
    ({"name": "age:trade"}, "a colon"),
    ({"match": ""}, "several questions. Choose"),
    ({"levels-age": [], "levels-trade": []}, "Tick at least one"),
    ({"levels-trade": ["Fishing", "Other"]}, "Every level of trade"),
    ({"levels-trade": "Gone"}, "Select a valid choice"),
    ({"target": "5"}, "where the target comes from"),
    ({"target": "some", "source": "A"}, "look like 25.2"),
    ({"target": "100", "source": "A"}, "under 100%"),
    ({"target": "30", "source": "A"}, "between 0.0% and 25.0%"),
    ({"target": "20", "source": "A", "match": "any"}, "between 25.0% and 100.0%"),
    ({"target": "20", "source": "A", "levels-trade": []}, "already settle"),
]


def test_an_unsound_group_is_refused_and_kept_on_the_form(desk, study, group):
    lead = desk()
    for typed, cause in UNSOUND:
        sent = TYPED | {"name": "Crew"} | typed
        page = lead.send("groups/add/", sent).text
        assert cause in page, typed
        assert f'value="{sent["name"]}"' in page
    assert study.named_groups.count() == 1


def test_a_stale_form_keeps_every_tick_and_can_be_saved_again(desk, study, group):
    lead = desk()
    typed = shown(lead.open(f"groups/{group.pk}/").context["form"]) | {"name": "Crew"}
    edit_group(group=group, plan=Plan(replace(YOUNG_FISHERS, match="any")), by=None)
    page = lead.send(f"groups/{group.pk}/", typed)
    assert "Someone changed this" in page.text
    lead.send(f"groups/{group.pk}/", shown(page.context["form"]))
    assert definitions_of(study) == [replace(YOUNG_FISHERS, name="Crew")]


def test_a_group_follows_a_renamed_stratum_and_never_loses_a_level(study, group):
    trade = study.strata.get(name="trade")
    plan = strata.Plan.of(trade)
    renamed = (strata.LevelPlan("Boats"), plan.levels[1])
    with pytest.raises(Refused, match="Young fishers includes 'Fishing'"):
        strata.edit_stratum(stratum=trade, plan=replace(plan, levels=renamed), by=None)
    with pytest.raises(Refused, match="Young fishers includes 'Fishing'"):
        strata.remove_stratum(stratum=trade, by=None)
    with pytest.raises(Refused, match="A named group is called"):
        strata.add_stratum(study=study, plan=replace(plan, name="young_fishers"), by=None)
    approve(group)
    others = (plan.levels[0], strata.LevelPlan("Ashore"))
    strata.edit_stratum(stratum=trade, plan=replace(plan, name="work", levels=others), by=None)
    assert definitions_of(study)[0].levels == {"age": ["Under 40"], "work": ["Fishing"]}
    assert approvals.waiting(study) == [group]


def test_an_approval_holds_only_for_the_definition_that_was_read(desk, study, staff, group):
    governor, wider = desk("governance"), replace(YOUNG_FISHERS, match="any")
    read = {"seen": YOUNG_FISHERS.digest, "approves": "true"}
    assert "1 to decide on" in governor.open("groups/decisions/").text
    with pytest.raises(PermissionDenied):
        approvals.decide(group=group, approves=True, seen=read["seen"], by=staff.lead)
    for _ in range(2):
        governor.send(f"groups/decisions/{group.pk}/", read)
    edit_group(group=group, plan=Plan(YOUNG_FISHERS, "A note"), by=None)
    assert approvals.approved(study, [wider, YOUNG_FISHERS]) == [YOUNG_FISHERS]

    edit_group(group=group, plan=Plan(wider), by=None)
    assert "changed while you were" in governor.send(f"groups/decisions/{group.pk}/", read).text
    assert approvals.approved(study, [wider, YOUNG_FISHERS]) == []
    approve(groups_of(study)[0])
    assert approvals.approved(study, [wider, YOUNG_FISHERS]) == [wider]
    remove_group(group=group, by=None)
    assert approvals.approved(study, [wider]) == []
    assert " ".join(actions(study, "group.")) == "added approved edited edited approved removed"


def test_declining_needs_a_reason_which_the_staff_then_read(desk, study, group):
    approve(group)
    address, read = f"groups/decisions/{group.pk}/", {"seen": YOUNG_FISHERS.digest}
    assert "Say why" in desk("governance").send(address, read, reason=" ").text
    desk("governance").send(address, read, reason="<b>Too few</b> boats")
    assert "&lt;b&gt;Too few" in desk("researcher").open("groups/").text
    assert approvals.approved(study, [YOUNG_FISHERS]) == approvals.waiting(study) == []


def test_the_home_page_counts_what_waits_and_is_silent_without_groups(desk, study, group):
    governor = desk("governance")
    assert "Decide on 1 named group" in governor.get("/studies/harbour/").text
    remove_group(group=group, by=None)
    assert "named group" not in governor.get("/studies/harbour/").text


def test_the_presets_groups_start_unapproved(db):
    study = create_study(slug="voices", preset=presets.load("black-us-adults"))
    joined = definitions_of(study)[0]
    assert joined.includes({"gender": "Non-binary", "sexual_orientation": "Heterosexual"})
    assert len(approvals.waiting(study)) == study.named_groups.count() > 1


@pytest.mark.parametrize(
    ("group", "cause"),
    [
        ('name = "All"\nlevels.age = ["Under 40"]', "groups 1: .* the whole population"),
        ('name = "A"\nlevels = { age = ["Under 40"], trade = ["Other"] }', "give match"),
        ('name = "A"\nlevels.age = ["Under 4"]', "no level 'Under 4' of age"),
    ],
)
def test_a_presets_unsound_group_is_named(db, tmp_path, group, cause):
    (path := tmp_path / "own.toml").write_text(f"{PRESET.read_text()}\n[[groups]]\n{group}")
    with pytest.raises((InputError, Refused), match=cause):
        create_study(slug="own", preset=presets.load(str(path)))


def test_a_group_is_named_and_approved_on_a_phone(open_as, study, staff):
    page = open_as(staff.researcher, f"{SURVEY}groups/add/", PHONE)
    page.get_by_label("Name", exact=True).fill("Young fishers")
    for label in ("Under 40", "Fishing", "Every one of the questions"):
        page.get_by_label(label).check()
    page.get_by_role("button", name="Read it back").click()
    assert IN_WORDS in page.get_by_role("status").inner_text()
    assert_usable(page)
    page.get_by_role("button", name="Save").click()
    assert_usable(page)
    page = open_as(staff.governance, f"{SURVEY}groups/decisions/", PHONE)
    assert_usable(page)
    page.get_by_role("button", name="Approve Young fishers").click()
    page.get_by_text("Nothing waits for you").wait_for()
    assert approvals.approved(study, [YOUNG_FISHERS]) == [YOUNG_FISHERS]


def test_an_undone_approval_waits_again(desk, study, group):
    governor, address = desk("governance"), f"groups/decisions/{group.pk}/"
    done = governor.send(address, {"seen": YOUNG_FISHERS.digest}, approves="true")
    assert f'{address}undo/" data-undo' in done.text
    governor.send(f"{address}undo/")
    assert approvals.approved(study, [YOUNG_FISHERS]) == []
    assert approvals.waiting(study) == [group]
    assert actions(study, "group.")[-2:] == ["approved", "decision_undone"]
