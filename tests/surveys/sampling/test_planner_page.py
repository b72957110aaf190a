from urllib.parse import urlencode

import pytest

from surveys.assignment import wanted
from surveys.groups.definition import Definition
from surveys.groups.services import Plan, add_group
from surveys.models import Level, Stratum, Survey
from tests.surveys.sampling.conftest import SURVEY, fields_of

PLANNER = f"{SURVEY}planner/"
PLAIN = {"bound": 5, "confidence": 95, "design_effect": 1, "items": 1, "answers_each": 1, "lost": 0}
PAPER = {
    **{"people": 6000, "minutes": 20, "bound": "", "items": 4000, "knowledge_items": 6000},
    **{"design_effect": 1.5, "lost": 15},
}


@pytest.fixture(autouse=True)
def _researcher(client, staff):
    client.force_login(staff.researcher)


def address(*groups, **changes):
    said = PLAIN | changes
    for number, (label, wish) in enumerate(groups):
        said[f"g{number}-level"] = Level.objects.get(label=label).pk if label else ""
        said |= {f"g{number}-{name}": value for name, value in wish.items()}
    return f"{PLANNER}?{urlencode(said)}"


def quotas():
    return dict(Level.objects.exclude(quota=None).values_list("label", "quota"))


def test_people_are_all_that_a_first_plan_needs(client, link):
    page = client.get(PLANNER, fields_of(client.get(PLANNER)) | {"people": 1000})
    found = page.context["found"]
    assert (found.value.items, found.others["knowledge"].items) == (6, 6)
    assert found.value.asked <= 1000 < found.value.asked + 3
    assert "Predicted, not measured" in page.text


def test_a_plan_that_cannot_be_done_is_neither_offered_nor_adopted(client):
    url = address(**PAPER | {"minutes": "", "bound": 6.63, "items": 10_000, "knowledge_items": 0})
    page = client.post(url, follow=True)
    assert "would have to answer for 3.2 hours" in page.text
    assert "Adopt this plan" not in page.text
    assert (quotas(), Survey.objects.get().wanted_size) == ({}, 219)


@pytest.mark.parametrize("changes", [{}, {"minutes": 45, "bound": 11}, {"minutes": "", "bound": 7}])
def test_every_alternative_leads_to_the_plan_that_it_describes(client, changes):
    offered = client.get(address(**PAPER | changes)).context["alternatives"]
    assert len(offered) >= 3
    for each in offered:
        page = client.get(each["address"])
        assert "Adopt this plan" in page.text
        assert page.context["found"].loads == each["found"].loads


def test_adopting_gives_each_kind_its_size_and_sets_the_audit(client):
    url = address(**PAPER | {"minutes": 45, "knowledge_size": 20, "audited": 50})
    assert "5,950 go unaudited" in client.post(url, follow=True).text
    survey = Survey.objects.get()
    # 6,000 × 150 answers, less 5,950 × 36 and 50 × 706, leave 162 for each of 4,000 value items.
    assert (survey.wanted_size, wanted.sizes(survey)["knowledge"]) == (91, 20)
    assert survey.audit_count == 50


def test_coins_stop_at_the_cap_and_money_follows_the_dearest_reward(client, study):
    study.rewards.create(name="Tea", price=10, cost=1)
    study.rewards.create(name="Meal", price=50, cost=8)
    cost = fields_of(client.get(PLANNER))["coin_cost"]
    page = client.get(address(**PAPER | {"minutes": 45, "coin_cost": cost}))
    assert all(shown in page.text for shown in ("$16.00", "$96,000<", "Cost of one coin, in USD"))
    costs = page.context["costs"]
    assert (costs.each.coins, costs.total.coins, costs.unpaid_blocks) == (100, 600_000, 5)
    assert (costs.each.money, costs.total.money) == pytest.approx((16, 96_000))


def test_every_level_and_named_group_has_a_prospect(client, study):
    for name, match in (("Young fishers", "all"), ("Young or fishing", "any")):
        definition = Definition(name, {"age": ["Under 40"], "trade": ["Fishing"]}, match)
        add_group(study=study, plan=Plan(definition, ""), by=None)

    def outlooks(items=100, **guesses):
        page = client.get(address(people=1000, minutes=3, bound="", items=items, **guesses))
        return {str(row.group): row.outlook for row, _ in page.context["prospects"]}

    unknown = [name for name, outlook in outlooks().items() if outlook is None]
    assert unknown == ["Young fishers", "Fishing", "Other"]
    found = outlooks(**{f"guess-level{Level.objects.get(label='Fishing').pk}": 8})
    people = {name: outlook.people for name, outlook in found.items() if outlook}
    assert list(people.values()) == [20, 310, 250, 750, 80]
    modelled = [name for name in people if found[name].modelled.is_likely]
    assert modelled == ["Young or fishing", "Under 40", "40 or over", "Fishing"]
    assert not any(found[name].direct.is_likely for name in people)
    found = outlooks(items=10)
    assert found["Under 40"].direct.is_likely
    assert found["40 or over"].direct.is_likely


def test_adopting_sets_quotas_and_the_wanted_size_once(client, study):
    url = address(("Under 40", {"factor": 3}))
    assert "482 people" in client.get(url).text  # 385 × (0.0625 / 0.5 + 0.5625 / 0.5) = 481.25
    assert quotas() == {}
    client.post(url)
    client.post(url)
    assert quotas() == {"Under 40": 241, "40 or over": 241}
    assert Survey.objects.get().wanted_size == 385
    assert study.audit_trail.filter(action="plan.adopted").count() == 1
    assert client.get(PLANNER).context["groups"][0]["factor"].value() == "3"


def test_a_hard_quota_is_left_alone_and_pointed_out(client):
    Level.objects.filter(label="Under 40").update(quota=50, is_hard=True, taken=4321)
    page = client.post(address(), follow=True)
    assert quotas() == {"Under 40": 50, "40 or over": 289}
    assert "turns people away at 50, and this plan needs 97" in page.text
    assert "4321" not in page.text.replace(",", "")


def test_a_group_without_a_target_uses_the_stated_share(client):
    client.post(address(("Fishing", {"factor": 3, "share": 10})))
    assert quotas() == {"Under 40": 108, "40 or over": 324, "Fishing": 108, "Other": 324}


def test_a_new_plan_clears_what_the_last_set_but_not_what_staff_set(client):
    client.post(address(("Fishing", {"factor": 3, "share": 10})))
    Level.objects.filter(label="Other").update(quota=7)
    client.post(address())
    assert quotas() == {"Under 40": 97, "40 or over": 289, "Other": 7}


def test_targets_share_what_an_assumed_level_leaves(client, study):
    study.strata.get(name="age").levels.create(label="Unsure", position=2)
    plan = client.get(address(("Unsure", {"factor": 1, "share": 20}))).context["plan"]
    assert [part.population for part in plan.parts.values()] == pytest.approx([0.2, 0.6, 0.2])


@pytest.mark.parametrize(
    ("groups", "changes", "cause"),
    [
        ([("Fishing", {"factor": 2})], {}, "has no target. State the share"),
        ([("Under 40", {"factor": 2, "share": 9})], {}, "has a target of 25.0%"),
        ([("Under 40", {"factor": 2, "bound": 9})], {}, "either a factor or a margin"),
        ([("", {"factor": 2})], {}, "Choose the group"),
        ([("Under 40", {"factor": 2})] * 2, {}, "named twice"),
        ([("Fishing", {"factor": 2, "share": 100})], {}, "leave nobody"),
        ([(each, {"factor": 2, "share": 30}) for each in ("Fishing", "Other")], {}, "add up to"),
        ([], {"bound": 0}, "greater than or equal to 0.5"),
        ([], {"bound": "nan"}, "Enter a number"),
        ([], {"items": 10**6}, "more than 10,000,000 respondents"),
        ([], {"bound": ""}, "at least two of"),
        ([], {"answers_each": "many"}, "Enter a number"),
        ([], {"minutes": 2, "opening": 2}, "would take all of this time"),
        ([], {"knowledge_items": 5, "audited": 6}, "only 5 knowledge items"),
        ([], {"people": 100, "minutes": 10}, "more answers than 100 people"),
        ([], {"bound": 25}, "would get only 16 answers"),
    ],
)
def test_a_faulty_plan_is_refused_with_its_cause(client, groups, changes, cause):
    assert cause in client.post(address(*groups, **changes), follow=True).text
    assert quotas() == {}


def test_queries_do_not_grow_with_the_strata(client, study, count_queries):
    before = count_queries(client.get, address())
    for number in range(5):
        stratum = Stratum.objects.create(study=study, name=f"s{number}", position=9)
        stratum.levels.create(label="All", position=0, target=1)
    assert count_queries(client.get, address()) == before
