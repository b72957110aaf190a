"""No mark slides to another option through the API, a table or a translation."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from items.bank.imports import import_items
from items.option_marks import follow
from items.review import decisions
from items.review.changes import Piece, changes
from items.translations import languages
from items.wording import Wording
from tabular.errors import InputError
from tests.civiq.api.callers import Script
from tests.fixtures.study import write_rows

OLD = ["Selma", "Tulsaa", "Detroit"]


def row(options, **more):
    return {"item_id": "X1", "text": "Which?", **more} | {
        f"option_{n}": option for n, option in enumerate(options, start=1)
    }


@pytest.mark.parametrize(
    ("new", "number"),
    [
        (["Tulsa", "Detroit"], None),
        (["Tulsa", "Detroit", "Macon"], None),
        (["Tulsa", "Selma, Alabama", "Detroit"], None),
        (["Selma", "Detroit"], None),
        (["TULSAA", "Detroit"], 1),
        (["Selma", "Tulsa", "Detroit"], 2),
        (["Selma, Alabama", "Tulsa, Oklahoma", "Detroit, Michigan"], 2),
    ],
)
def test_a_mark_follows_its_option_or_is_in_doubt(new, number):
    assert follow(2, OLD, new) == number


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*OLD, "Tulsa", "Macon"]), min_size=2, unique=True))
def test_a_mark_never_goes_to_another_of_the_old_options(new):
    if number := follow(2, OLD, new):
        assert new[number - 1] not in ("Selma", "Detroit")
    assert number or "Tulsaa" not in new


def test_the_api_asks_for_a_key_that_is_in_doubt(staff, add_items):
    (item,) = add_items(row(OLD, answer=2))
    editor, at = Script(staff.editor), f"items/{item.pk}/revise/"
    mended = {"revision": 1, "options": ["Tulsa", "Detroit"]}
    assert "give answer" in editor.call(at, mended, 400)["detail"]
    assert editor.call(at, mended | {"answer": 1})["answer"] == 1


def test_through_the_api_poles_and_off_scale_marks_follow_unless_given(staff, add_items):
    dilemma, value = add_items(
        row(["Stay", "Go"], pole=2), row(["No", "Yes", "3"], item_id="V1", off_scale="option 3")
    )
    editor, at = Script(staff.editor), f"items/{dilemma.pk}/revise/"
    assert editor.call(at, {"revision": 1, "options": ["Go", "Stay"]})["details"] == {"pole": "1"}
    stated = {"revision": 2, "options": ["Stay", "Go"], "details": {"pole": "1"}}
    assert editor.call(at, stated)["details"] == {"pole": "1"}
    longer = {"revision": 1, "options": ["No", "Maybe", "Yes", "3"]}
    assert editor.call(f"items/{value.pk}/revise/", longer)["details"] == {"off_scale": "4"}


@pytest.mark.parametrize(
    ("column", "old", "new"),
    [
        ("answer", OLD, ["Tulsa", "Detroit"]),
        ("pole", ["Stay", "Go"], ["Go", "Stay"]),
        ("off_scale", ["No", "Pass", "Yes"], ["Pass", "No", "Yes"]),
    ],
)
def test_a_table_whose_options_moved_under_a_number_must_name_the_option(
    study, add_items, tmp_path, column, old, new
):
    (item,) = add_items(row(old, **{column: 2}))

    def import_again(cell):
        write_rows(path := tmp_path / "again.csv", [row(new, **{column: cell})])
        return import_items(study=study, path=path, by=None, revise=True)

    with pytest.raises(InputError, match=f"which was '{old[1]}' and is now '{new[1]}'"):
        import_again(2)
    assert item.revisions.count() == 1
    assert import_again(new[1]).revised == 1


def test_a_refused_translation_keeps_each_option_beside_its_own(client, study, staff, add_items):
    (item,) = add_items(row(OLD, answer=2))
    languages.offer(study=study, code="es", is_offered=True, by=staff.lead)
    wording = Wording("Which?", ("Detroit", "Selma"), answer=1)
    decisions.revise(revision=item.revision, wording=wording, by=staff.expert)
    client.force_login(staff.editor)
    typed = {"revision": 1, "seen": 0, "text": "¿Cuál?"} | row(["S", "T", "D"])
    page = client.post(f"/studies/harbour/review/translations/es/{item.pk}/", typed)
    assert page.context["options"] == [("Detroit", "D"), ("Selma", "S"), ("", "T")]


def test_changes_name_a_new_key_or_counted_action_in_full():
    options = ("New York", "New Orleans")
    for old, new, name in [
        ({"answer": 1}, {"answer": 2}, "Key"),
        ({"details": {"pole": "1"}}, {"details": {"pole": "2"}}, "Counted action"),
    ]:
        first = Wording("Which?", options, **old)
        assert changes(first, Wording("Which?", options, **new)) == {name: [Piece(*options)]}
        assert changes(first, Wording("Which?", options[::-1], **old))[name] == [Piece(*options)]
        assert name not in changes(first, Wording("Which?", options[::-1], **new))
