"""What migrations do to stored studies."""

from importlib import import_module
from types import SimpleNamespace

from django.apps import apps
from django.db import connection

from surveys.assignment import wanted
from surveys.models import Answer, Survey
from tests.fixtures.study import new_study

migration = import_module("surveys.migrations.0004_wanted_sizes_by_kind")
EDITOR = SimpleNamespace(connection=connection)


def test_a_study_under_way_wants_what_it_wanted_and_a_new_one_gets_the_defaults(study, new_phone):
    new_phone().finish(q1=1, q2=1)
    new_phone()
    unopened = new_study("unopened")
    Survey.objects.update(wanted_size=385)
    counted = dict(study.tallies.values_list("pk", "answers"))
    study.tallies.update(answers=0)
    migration.keep_plans(apps, EDITOR)
    migration.count_answers(apps, EDITOR)
    begun, fresh = (Survey.objects.get(study=each) for each in (study, unopened))
    assert (set(wanted.sizes(begun).values()), begun.audit_count) == ({385}, 0)
    assert (wanted.sizes(fresh)["knowledge"], fresh.audit_count) == (30, None)
    assert dict(study.tallies.values_list("pk", "answers")) == counted
    assert sum(counted.values()) == 12


def test_earlier_answers_were_all_asked_about_comprehension_where_their_kind_has_it(new_phone):
    Survey.objects.update(comprehension_share=0)
    new_phone()
    import_module("surveys.migrations.0011_comprehension_where_asked").mark_as_asked(apps, EDITOR)
    marked = Answer.objects.values_list("item__kind", "asks_comprehension")
    assert set(marked) == {("value", True), ("knowledge", False)}
