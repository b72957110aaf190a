"""No story reaches review unflagged, unless its present wording passed, however it came in."""

from dataclasses import replace
from uuid import uuid4

import pytest
from django.urls import reverse

from items.review import decisions
from studies.jobs import worker
from tests.fixtures.study import value_row
from tests.items.drafting.servers import reply
from tests.items.stories.conftest import NAMES, storyteller

FLAG, PASSED = "This story is flagged", "passed all three checks"
# Its words all differ: comparing two wordings that repeat one sentence takes a second a page.
STORY = {
    "text": "\n".join(f"{name}: {' '.join(f'{name}{n}' for n in range(100))}." for name in NAMES),
    "values": "\n".join(f"{name} | Agree | Plan {name} is fair." for name in NAMES),
    "other_values": "\n".join(f"Rule {n} is good." for n in range(10)),
}


@pytest.fixture
def editor(client, staff, server):
    server.respond = storyteller()
    client.force_login(staff.editor)
    return client


@pytest.fixture
def imported(add_items):
    return add_items({"item_id": "S1", "kind": "story", **STORY})[0]


@pytest.fixture
def check(editor, endpoint):
    def ask(item, work=True, **form):
        url = reverse("story-check", args=["harbour", item.pk, item.revision.number])
        page = editor.post(url, {"endpoint": endpoint.pk, "nonce": uuid4()} | form, follow=True)
        while work and worker.run_next():
            pass
        return page.text

    return ask


def in_queue(editor):
    return editor.get("/studies/harbour/review/").text


@pytest.mark.parametrize("criterion", ["present", "consistent", "implicit"])
def test_a_drafted_story_that_fails_a_check_is_flagged(editor, server, weigh, draft, criterion):
    weigh()
    server.respond = storyteller({criterion: [1, 2]})
    run = draft(kind="story", count=1)
    page = in_queue(editor)
    assert (FLAG in page, page.count("It failed the check"), PASSED in page) == (True, 1, False)
    assert f"&lt;b&gt;{criterion}&lt;/b&gt; 2" in page
    assert "Flagged" in editor.get(run.get_absolute_url()).text


def test_an_imported_story_is_flagged_until_it_passes(editor, study, server, imported, check):
    assert FLAG in in_queue(editor)
    assert "has not been checked" in in_queue(editor)
    nonce = uuid4()
    check(imported, nonce=nonce), check(imported, nonce=nonce)
    page = in_queue(editor)
    assert (FLAG in page, PASSED in page, "Check with" in page) == (False, True, False)
    assert "has checked this wording already" in check(imported)
    assert (len(server.bodies), study.drafting_runs.count()) == (9, 1)
    assert study.drafting_runs.get().dollar_budget > 0


def test_a_typed_story_is_flagged(editor, study):
    editor.post(reverse("item-write", args=["harbour", "story"]), STORY)
    assert FLAG in editor.get(study.items.get().get_absolute_url()).text


@pytest.mark.parametrize("change", [decisions.revise, decisions.approve])
@pytest.mark.parametrize("part", ["text", "values"])
def test_a_reworded_story_is_flagged_again(editor, staff, imported, check, change, part):
    check(imported)
    assert FLAG not in in_queue(editor)
    wording = imported.revision.wording
    edits = {
        "text": {"text": wording.text + " Agreed."},
        "values": {"details": wording.details | {"values": STORY["values"].replace("Ag", "Disag")}},
    }
    change(revision=imported.revision, wording=replace(wording, **edits[part]), by=staff.editor2)
    assert FLAG in in_queue(editor)
    assert "was reworded while" in check(imported)


def test_a_short_story_stays_flagged_though_it_passes(editor, add_items, check):
    check(add_items({"item_id": "S1", "kind": "story", **STORY, "text": "Ann: Hello."})[0])
    page = in_queue(editor)
    assert (FLAG in page, "a story needs 400" in page, "no majority" in page) == (True, True, False)


def test_another_model_cannot_clear_a_failure(editor, server, endpoint, imported, check):
    server.respond = storyteller({"consistent": [1, 2, 3]})
    check(imported)
    server.respond, endpoint.model = storyteller(), "m-2026"
    endpoint.save()
    check(imported)
    assert imported.revision.verdicts.count() == 18
    assert "It failed the check" in in_queue(editor)


def test_unusable_verdicts_pass_nothing_and_can_be_asked_for_again(
    editor, study, server, imported, check
):
    honest, unsure = server.respond, reply('{"reason": "", "answer": "maybe"}')
    server.respond = lambda body: unsure if body["seed"] > 2_000 else honest(body)
    check(imported)
    assert study.drafting_runs.get().faults == {"invalid": 18, "no_verdict": 6}
    assert in_queue(editor).count("has no majority yet") == 3
    server.respond = honest
    check(imported)
    assert FLAG not in in_queue(editor)


def test_a_wording_that_has_gone_is_not_paid_for(staff, server, imported, check):
    check(imported, work=False)
    wording = replace(imported.revision.wording, text="Ann: Hello.")
    decisions.revise(revision=imported.revision, wording=wording, by=staff.editor)
    worker.run_next()
    assert server.bodies == []


def test_a_run_of_no_stories_checks_all_that_wait(editor, imported, endpoint, draft):
    page = editor.get("/studies/harbour/items/draft/?kind=story").text
    assert ("weigh the answers first" in page, "Start drafting" in page) == (True, False)
    assert [draft(kind="story", count=0).calls for _ in range(2)] == [9, 0]
    assert PASSED in in_queue(editor)


def test_only_stories_are_checked_and_only_by_a_model_in_use(study, add_items, imported, check):
    assert "Only a story" in check(add_items(value_row("V1"))[0])
    assert "Choose a model" in check(imported, endpoint="x")
    assert not study.drafting_runs.exists()


def test_the_screen_takes_the_same_queries_with_verdicts(editor, imported, check, count_queries):
    before = count_queries(editor.get, imported.get_absolute_url())
    check(imported)
    assert count_queries(editor.get, imported.get_absolute_url()) <= before
