"""Undoing bulk actions, and decisions on near-duplicates, translations and blind ratings."""

from importlib import import_module
from itertools import product
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from items.bank import bulk_actions
from items.oversight import samples
from items.oversight.models import Rating
from items.page import batches
from items.review import lead_actions
from items.similar.decisions import keep_both
from items.similar.models import Method, Pair
from items.similar.pairs import find_pairs
from items.topics import pool
from items.translations import languages, lookup, services
from studies.accounts import staff as staffing
from studies.errors import Refused
from studies.models import Role
from surveys.assignment.models import Tally
from tests.fixtures.study import Phone, value_row

SITE = "/studies/harbour/"


def in_bulk(browser, name, items, **fields):
    ids = " ".join(str(item.pk) for item in items)
    return browser.post(f"{SITE}items/{name}/", {"item_ids": ids, **fields}, follow=True)


def column(study, name):
    return list(study.items.order_by("pk").values_list(name, flat=True))


def test_a_bulk_rejection_is_undone_as_one_and_names_what_was_built_on(
    study, staff, member, add_items, monkeypatch
):
    monkeypatch.setattr(bulk_actions, "_PER_TRANSACTION", 2)
    items = add_items(*(value_row(f"V{n}", f"Claim {n}.") for n in range(3)), approved=True)
    lead = member("lead")
    done = in_bulk(lead, "reject", items, reason="Dated.")
    assert "One of 3 in a bulk action" in lead.read(items[0]).text
    lead_actions.reopen(item=items[1], by=staff.lead)
    with pytest.raises(Refused, match="Only lead or a lead"):
        batches.undo(batch=study.batches.get(), by=staff.editor)
    for _ in range(2):
        page = lead.undo(done).text
        assert "Put back 2 items. 1 item could not be" in page
        assert "V1 has since been reopened by lead" in page
        assert column(study, "status") == ["approved", "draft", "approved"]
    assert Tally.objects.filter(is_live=True).count() == 2
    assert "data-undo" not in in_bulk(lead, "reopen", items).text


def test_undoing_a_move_restores_topics_and_holds_unless_the_topic_is_gone(
    study, staff, member, add_items
):
    items = add_items(value_row("V1", topic="Nets"), value_row("V2"), value_row("V3", topic="Oars"))
    pool.add_topics(study=study, topics=[pool.NewTopic("Full", "timely", quota=0)], by=None)
    editor = member("editor")
    done = in_bulk(editor, "move", items, topic="Full")
    assert column(study, "is_held") == [True] * 3
    pool.remove(topic=study.topics.get(name="Oars"), by=None)
    assert "earlier topic has been merged or removed" in editor.undo(done).text
    assert column(study, "topic__name") == ["Nets", None, "Full"]
    assert column(study, "is_held") == [False, False, True]


@pytest.mark.parametrize("choice", [{}, {"reject": "later"}])
def test_a_decided_pair_waits_again(study, member, add_items, choice):
    first, second = add_items(value_row("V1"), value_row("V2"))
    find_pairs(study, Method.SPELLING)
    editor = member("editor")
    done = editor.post(f"{SITE}items/similar/{Pair.objects.get().pk}/", choice, follow=True)
    find_pairs(study, Method.SPELLING)
    member("editor2").undo(done)
    assert not Pair.objects.undecided()
    editor.undo(done)
    find_pairs(study, Method.SPELLING)
    assert Pair.objects.undecided().count() == 1
    undone = [
        [str(entry.undone_by) for entry in editor.read(item).context["timeline"][1:]]
        for item in (first, second)
    ]
    assert undone == [[] if choice else ["editor"], ["editor"]]


def test_a_translations_approval_is_undone_until_a_respondent_has_it(study, staff, member, link):
    languages.offer(study=study, code="es", is_offered=True, by=staff.lead)
    study.consents.create(version=2, text="Terms.", translations={"es": "Condiciones."})
    item = study.items.get(code="V1")
    words = services.Words("Frase.", tuple("abcde"))
    services.write(revision=item.revision, language="es", words=words, seen=0, by=staff.editor)
    typed = {f"option_{n}": letter for n, letter in enumerate("abcde", start=1)}
    typed |= {"revision": 1, "seen": 1, "text": "Frase.", "approve": ""}
    editor, screen = member("editor2"), f"{SITE}review/translations/es/{item.pk}/"

    assert "waits for approval again" in editor.undo(editor.post(screen, typed, follow=True)).text
    assert not lookup.approved([item.revision.pk], "es")
    done = editor.post(screen, typed, follow=True)
    phone = Phone()
    phone.get(f"{phone.home}?language=es")
    phone.post(f"{phone.home}consent/2/", {"s1": "yes"})
    phone.describe()
    assert "Frase." in phone.get(phone.home).text
    assert "respondents have answered this translation" in editor.undo(done).text
    assert lookup.approved([item.revision.pk], "es")
    approvals = editor.read(item).context["timeline"][-2:]
    assert [(each.what, each.undone_by, each.undo_url) for each in approvals] == [
        ("Translation into Spanish approved", staff.editor2, ""),
        ("Translation into Spanish approved", None, ""),
    ]


@pytest.fixture
def sample(study, staff, add_items):
    add_items(value_row("V1"), value_row("V2"))
    editors = (staff.editor, staff.editor2, staff.expert)
    return samples.draw(study=study, size=2, editors=editors, seed=1, by=staff.lead)


def test_even_the_last_rating_is_undone_until_the_results_are_read(sample, member):
    editor = member("editor")

    def rate(position):
        return editor.post(f"{SITE}review/sample/1/{position}/", {"verdict": "keep"}, follow=True)

    rate(1)
    member("lead").get(sample.get_absolute_url())
    assert "item 2 of 2" in editor.undo(rate(2)).text
    assert Rating.objects.count() == 1
    done = rate(2)
    member("lead").get(sample.get_absolute_url())
    assert "have been read, so your ratings stand" in editor.undo(done).text
    assert Rating.objects.count() == 2


def test_closing_and_excusing_are_undone_unless_a_rater_could_read_the_results(
    study, staff, sample, member
):
    lead, page = member("lead"), sample.get_absolute_url()
    for action in ("close/", f"excuse/{staff.expert.pk}/"):
        done = lead.post(page + action, follow=True)
        assert not samples.unrated(staff.expert)
        lead.undo(done)
        assert samples.unrated(staff.expert).count() == 2
    staffing.set_roles(study=study, user=staff.expert, roles=[Role.EXPERT, Role.LEAD], by=None)
    for action in ("close/", f"excuse/{staff.expert.pk}/"):
        refused = lead.undo(lead.post(page + action, follow=True))
        assert "no longer rate this sample blind" in refused.text
        assert not samples.unrated(staff.expert)


def test_the_upgrade_puts_earlier_decisions_in_the_history(study, staff, member, sample):
    first, second = study.items.order_by("pk")
    find_pairs(study, Method.SPELLING)
    keep_both(pair=Pair.objects.get(), by=staff.expert)
    lead_actions.assign(item=first, to=staff.editor, by=staff.lead)
    for pick, editor in [
        *product(sample.picks.all(), [staff.editor]),
        (sample.picks.first(), staff.expert),
    ]:
        samples.rate(pick=pick, verdict="keep", by=editor)
    for item in (first, second):
        item.acts.all().delete()
        item.steps.all().delete()

    import_module("items.migrations.0007_earlier_decisions").fill(
        apps, SimpleNamespace(connection=connection)
    )
    entries = member("expert").read(first).context["timeline"][1:]
    assert [(each.what, each.by, bool(each.undo_url)) for each in entries] == [
        ("Kept beside its near-duplicate V2", staff.expert, True),
        ("Assigned to editor", staff.lead, False),
    ]
    assert set(Rating.objects.values_list("editor__username", "is_reported")) == {
        ("editor", True),
        ("expert", False),
    }
