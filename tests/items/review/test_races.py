"""An undo against what would build on it, each on its own connection. CI uses PostgreSQL too."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from django.db import connection

from items.review import decisions, undo
from surveys.models import Answer
from tests.fixtures.study import value_row

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def during_undo(monkeypatch):
    """Undo a step, and start a rival just after the undo has checked that it may go ahead."""

    def run(step, by, rival, *, is_guarded=True):
        checked, done, put_back = threading.Event(), threading.Event(), undo._put_back

        def wait_then_put_back(*arguments):
            checked.set()
            done.wait(0.4 if is_guarded else 30)
            put_back(*arguments)

        def on_own_connection(work):
            try:
                return work()
            finally:
                connection.close()

        monkeypatch.setattr(undo, "_put_back", wait_then_put_back)
        if not is_guarded:
            monkeypatch.setattr(undo, "_lock", lambda study, steps: None)
        with ThreadPoolExecutor(2) as pool:
            undoing = pool.submit(on_own_connection, lambda: undo.undo(step=step, by=by))
            assert checked.wait(30)
            rivalling = pool.submit(on_own_connection, rival)
            with suppress(TimeoutError):
                rivalling.result(0.4 if is_guarded else 30)
            done.set()
            undoing.result()
            rivalling.result()

    return run


# SQLite has one writer at a time, so it has no race to show without the guard.
@pytest.mark.parametrize("is_guarded", [True] if connection.vendor == "sqlite" else [True, False])
def test_no_phone_is_dealt_an_item_while_its_approval_is_undone(
    study, staff, new_phone, during_undo, is_guarded
):
    item = study.items.get(code="V0")
    study.tallies.exclude(item=item).update(size=5)  # so that it is dealt first
    during_undo(item.steps.latest("pk"), staff.expert, new_phone, is_guarded=is_guarded)
    assert Answer.objects.exists()
    assert item.answers.exists() != is_guarded


def test_a_second_approval_never_rests_on_an_undone_first(staff, add_items, during_undo):
    (item,) = add_items(value_row("V1"))
    decisions.approve(revision=item.revision, by=staff.editor)
    during_undo(
        item.steps.get(),
        staff.editor,
        lambda: decisions.approve(revision=item.revision, by=staff.editor2),
    )
    item.refresh_from_db()
    assert (item.status, item.first_editor) == ("reviewed", staff.editor2)


def test_two_undos_at_once_undo_once(study, staff, add_items, during_undo):
    (item,) = add_items(value_row("V1"), approved=True)
    step = item.steps.latest("pk")
    during_undo(step, staff.expert, lambda: undo.undo(step=step, by=staff.lead))
    assert study.audit_trail.filter(action="item.undone").count() == 1
