import pytest
from django.core.exceptions import PermissionDenied

from items.drafting.models import Unit
from items.topics import pool
from items.topics import quotas as topic_quotas
from items.topics.pool import Added, NewTopic, add_topics, edit_topic, vet
from studies.errors import Refused
from tests.fixtures.study import new_study, value_row


def details(study):
    return list(study.topics.order_by("pk").values_list("name", "pool", "category", "quota"))


def held(study):
    return set(study.items.filter(is_held=True).values_list("code", flat=True))


def test_adding_again_in_any_spelling_changes_nothing(study, staff):
    first = [
        NewTopic(" Ferry  fares", "timely", "Travel", 3),
        NewTopic("Tolls", "conflict", "TRAVEL"),
    ]
    assert add_topics(study=study, topics=first, by=staff.lead) == Added(2, 0, 0, 0)
    entries = study.audit_trail.count()
    again = [NewTopic("FERRY FARES", "timely", "travel", 3), NewTopic("tolls", "timely")]
    assert add_topics(study=study, topics=again, by=staff.editor) == Added(0, 0, 2, 1)
    assert details(study) == [
        ("Ferry fares", "timely", "Travel", 3),
        ("Tolls", "conflict", "Travel", None),
    ]
    assert study.audit_trail.count() == entries


def test_a_topic_that_came_with_items_gains_its_details_and_its_holds(study, add_items):
    add_items(value_row("A", topic="Tolls"), approved=True)
    add_items(value_row("B", topic="Tolls"))
    add_topics(study=study, topics=[NewTopic("tolls", "conflict", "Travel", 1)], by=None)
    assert (details(study), held(study)) == ([("Tolls", "conflict", "Travel", 1)], {"B"})
    add_topics(study=study, topics=[NewTopic("Tolls", "timely", quota=2)], by=None, overwrite=True)
    assert (details(study), held(study)) == ([("Tolls", "timely", "Travel", 2)], set())


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (NewTopic(" ", "timely"), "needs a name"),
        (NewTopic("x" * 201, "timely"), "limit of 200"),
        (NewTopic("Tolls", "urgent"), "needs a pool"),
        (NewTopic("Tolls", "timely", quota=-1), "whole number"),
        (NewTopic("Tolls", "timely", quota=1), "Only a lead"),
    ],
)
def test_one_bad_topic_stops_them_all(study, staff, bad, message):
    with pytest.raises(Refused, match=message):
        add_topics(study=study, topics=[NewTopic("Fine", "timely"), bad], by=staff.editor)
    assert details(study) == []


def test_only_an_expert_vets_and_a_new_name_voids_it(staff, new_topic):
    theme = new_topic("Boats", "knowledge")
    with pytest.raises(PermissionDenied):
        vet(topic=theme, name="Boats", by=staff.lead)
    vet(topic=theme, name="Boats", by=staff.expert)
    edit = {"topic": theme, "pool": "knowledge", "category": "Craft", "by": staff.editor}
    assert edit_topic(name="Boats", **edit).vetted_by == staff.expert
    assert edit_topic(name="Ships", **edit).vetted_by is None
    with pytest.raises(Refused, match="renamed 'Ships'"):
        vet(topic=theme, name="Boats", by=staff.expert)
    with pytest.raises(Refused, match="is a keyword"):
        vet(topic=new_topic("Tolls"), name="Tolls", by=staff.expert)


def test_a_topic_cannot_take_anothers_name(new_topic):
    new_topic("Tolls")
    with pytest.raises(Refused, match="merge"):
        edit_topic(topic=new_topic("Fares"), name="TOLLS", pool="timely", category="", by=None)


@pytest.mark.parametrize(("quota", "still_held"), [(0, {"B", "D"}), (1, set())])
def test_merging_moves_everything_and_works_out_the_holds_anew(
    study, new_topic, new_source, add_items, quota, still_held
):
    tolls, fares = new_topic("Tolls", quota=1), new_topic("Fares", quota=quota)
    shared, own = new_source(tolls, fares), new_source(tolls)
    for source, topic in [(shared, tolls), (shared, fares), (own, tolls)]:
        Unit.objects.create(source=source, topic=topic, kind="value", part=0)
    add_items(value_row("A", topic="Tolls"), approved=True)
    add_items(value_row("B", topic="Tolls"), value_row("D", topic="Fares"))
    assert "B" in held(study)
    pool.merge(topic=tolls, into=fares, by=None)
    assert details(study) == [("Fares", "timely", "", 1 + quota)]
    assert (fares.items.count(), set(fares.sources.all())) == (3, {shared, own})
    assert Unit.objects.filter(topic=fares).count() == 2
    assert held(study) == still_held


def test_some_merges_are_refused(new_topic):
    tolls = new_topic("Tolls")
    for into in (
        tolls,
        new_topic("Boats", "knowledge"),
        new_study("other").topics.create(name="X"),
    ):
        with pytest.raises(Refused):
            pool.merge(topic=tolls, into=into, by=None)


def test_only_an_unused_topic_is_removed(study, new_topic, new_source, add_items):
    new_source(new_topic("Tolls"))
    add_items(value_row("A", topic="Fares"))
    for topic in study.topics.all():
        with pytest.raises(Refused, match="merge it"):
            pool.remove(topic=topic, by=None)
    pool.remove(topic=new_topic("Nets"), by=None)
    assert study.topics.count() == 2


def test_4000_items_spread_exactly_over_1500_keywords(
    study, staff, new_topic, new_source, django_assert_max_num_queries
):
    keywords = [NewTopic(f"Keyword {n}", ("timely", "conflict")[n % 2]) for n in range(1500)]
    add_topics(study=study, topics=keywords, by=None)
    new_topic("Boats", "knowledge")
    best_sourced = study.topics.get(name="Keyword 1499")
    new_source(best_sourced)
    with django_assert_max_num_queries(25):
        spread = topic_quotas.spread(study=study, total=4000, scope="keywords", by=staff.lead)
    quotas = dict(study.topics.values_list("name", "quota"))
    assert quotas.pop("Boats") is None
    assert (sum(quotas.values()), set(quotas.values())) == (4000, {2, 3})
    assert (quotas["Keyword 1499"], quotas["Keyword 1498"]) == (3, 2)
    assert str(spread).endswith("3 for 1,000 of them, and 2 for the rest.")


def test_the_queue_follows_a_quota_at_once(study, staff, new_topic, add_items):
    tolls = new_topic("Tolls", category="Travel")
    new_topic("Fares", category="Travel")
    new_topic("Nets")
    add_items(value_row("A", topic="Tolls"), approved=True)
    add_items(value_row("B", topic="Tolls"))
    topic_quotas.spread(study=study, total=1, scope="timely", category="Travel", by=staff.lead)
    add_items(value_row("C", topic="Fares"), value_row("D", topic="Nets"))
    assert held(study) == {"B", "C"}
    with pytest.raises(PermissionDenied):
        topic_quotas.set_quota(topic=tolls, quota=None, by=staff.editor)
    topic_quotas.set_quota(topic=tolls, quota=None, by=staff.lead)
    assert held(study) == {"C"}
    with pytest.raises(Refused, match="No topic"):
        topic_quotas.spread(study=study, total=5, scope="knowledge", by=staff.lead)
