"""Staff choose and word findings, and the public gets only what governance approved."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict, replace
from html import unescape

import pytest
from django.core.exceptions import PermissionDenied
from django.db import connection
from django.utils.html import escape

from governance.findings import approved, drafts, previews, services, steps
from governance.findings.candidates import defaults
from governance.findings.drafts import Entry
from governance.findings.models import Selection
from governance.findings.rewording import Checker
from governance.releases import decisions
from items.review import lead_actions
from studies.errors import Refused
from studies.models import User
from tabular.errors import InputError
from tests.civiq.api.callers import Script
from tests.governance.applicants import Person, actions, subjects
from tests.governance.fixtures import propose_last_run

HOME = "/studies/harbour/"
OWN = "The harbour has <b>spoken</b>"


def sentences(release, language="en"):
    return [each.sentence for each in approved.shown(release, language)]


def keys(release):
    return list(approved.supported(release))


def reword(release, staff, text=OWN, **more):
    entries = [Entry(keys(release)[0], {"en": text})]
    return services.choose(release=release, entries=entries, by=staff.researcher, **more)


def test_a_change_waits_for_governance_and_each_decision_can_be_undone(study, staff, release):
    User.objects.filter(pk=staff.governance.pk).update(email="board@example.org")
    drawn = sentences(release)
    assert [each.finding for each in approved.shown(release, "en")] == list(defaults(release))
    assert len(drawn) >= 3

    sent = reword(release, staff, after=1)
    assert reword(release, staff, after=1) == sent
    assert len(subjects("board@example.org")) == 1
    assert sentences(release) == drawn
    with pytest.raises(PermissionDenied):
        services.approve(selection=sent, by=staff.researcher)
    with pytest.raises(PermissionDenied):
        services.choose(release=release, entries=[], by=staff.editor)

    def twice(decide, **more):
        for _ in range(2):
            decide(selection=sent, by=staff.governance, **more)
        return sentences(release)

    assert twice(services.decline, reason="Too loud.") == drawn
    assert reword(release, staff, after=1).status == "declined"  # A replay sends nothing again.
    assert twice(services.undo, decision="declined") == drawn
    assert twice(services.approve) == [OWN]
    assert twice(services.take_down, reason="Too loud after all.") == []
    assert twice(services.undo, decision="taken_down") == [OWN]
    assert twice(services.undo, decision="approved") == drawn
    assert [action.removeprefix("findings.") for action in actions(study, "findings.")] == [
        *("proposed", "approved", "proposed", "declined", "decision_undone", "approved"),
        *("taken_down", "decision_undone", "decision_undone"),
    ]

    with pytest.raises(services.Overtaken):
        reword(release, staff, "Other words", after=1)
    later = reword(release, staff, "Other words", after=2)
    with pytest.raises(Refused, match="Replaced"):
        services.approve(selection=sent, by=staff.governance)
    services.take_back(selection=later, by=staff.lead)
    assert approved.waiting(release) == sent


def test_publishing_approves_exactly_what_the_page_showed(study, staff, release):
    second, governor = propose_last_run(study, staff), Person(staff.governance)
    page, publish = second.get_absolute_url(), f"{second.get_absolute_url()}publish/"
    assert sentences(second) == []
    with pytest.raises(Refused, match="Publishing it approves"):
        services.approve(selection=approved.waiting(second), by=staff.governance)
    assert 'name="findings" value="1"' in governor.get(page).text

    worded = reword(second, staff).worded[0]
    refused = governor.post(publish, {"findings": 1}, follow=True).text
    assert "The findings have changed since you read them" in refused
    assert study.releases.get(pk=second.pk).status == "proposed"
    for text in (OWN, worded.drawn["en"], worded.figure["en"]):
        assert escape(text) in refused
    assert 'name="findings" value="2"' in refused

    governor.post(publish, {"findings": 2})
    second.refresh_from_db()
    (shown,) = approved.shown(second, "en")
    assert (shown.sentence, shown.is_reworded, shown.figure) == (OWN, True, worded.figure["en"])


def test_a_script_that_read_no_findings_approves_none(study, staff, release):
    second = propose_last_run(study, staff)
    governor, lead, findings = Script(staff.governance), Script(staff.lead), "releases/2/findings/"
    governor.twice("releases/2/publish/", {"checksum": second.digest})
    read = governor.call(findings)
    assert (read["public"], read["waiting"]["number"], read["last"]) == (None, 1, 1)

    key = lead.call(f"{findings}candidates/")["candidates"][-1]["key"]
    for entry, status, said in [
        ({"key": key, "word": {"en": OWN}}, 400, "word"),
        ({"key": key, "words": {"fr": OWN}}, 400, "only in en"),
        ({"key": key, "words": {"en": "All 9999 agree"}}, 400, "9999"),
        ({"key": "majority-0"}, 409, "do not support"),
    ]:
        assert said in lead.call(findings, {"after": 1, "findings": [entry]}, status)["detail"]
    sent = lead.twice(findings, {"after": 1, "findings": [{"key": key, "words": {"en": OWN}}]})
    assert governor.twice(f"{findings}{sent['number']}/approve/", {})["status"] == "approved"
    assert governor.call(findings)["public"]["findings"][0]["words"] == {"en": OWN}


def test_words_may_not_quote_a_controlled_item_and_stay_as_approved(
    study, staff, release, add_items
):
    controlled = study.items.exclude(code__in=release.sample).first().revision.text
    from_draft = "Nobody should ever have to mend a net alone"
    add_items({"item_id": "D1", "kind": "prompt", "text": f"{from_draft}, or should they?"})
    digits = ["0 1 2 3 4 5"]  # The fixture's items have one each.
    assert "public sample" in Checker(release).fault(controlled, "en", given=digits, figure="")
    with pytest.raises(InputError, match="not in the public sample"):
        reword(release, staff, f"People say: {from_draft}")

    study.other_languages = ["es"]
    study.save()
    release.study = study
    assert {each.language for each in approved.shown(release, "es")} == {"en"}
    services.approve(selection=reword(release, staff), by=staff.governance)
    (spanish,) = approved.shown(release, "es")
    assert (spanish.language, spanish.is_reworded) == ("es", False)
    study.phrases.create(language="es", key="findings.about.statement", text="Sin aprobar")
    study.phrases.create(language="es", key="findings.about.question", text="Sin aprobar")
    assert drafts.Drafter(release).worded(Entry(spanish.finding.key)).drawn["es"] == "Sin aprobar"
    assert sentences(release, "es") == [spanish.sentence]


def test_withdrawing_an_item_or_the_release_takes_findings_down(study, staff, release):
    first, *rest = approved.shown(release, "en")
    item = study.items.get(code=first.finding.item_id)
    lead_actions.retire(item=item, reason="It misleads.", by=staff.lead)
    assert approved.shown(release, "en") == rest
    assert "The public does not see this" in Person(staff.lead).get(release.get_absolute_url()).text
    with pytest.raises(Refused, match="no longer approved"):
        services.choose(release=release, entries=[Entry(first.finding.key)], by=staff.lead)

    sent = reword(release, staff)
    decisions.withdraw(release=release, reason="A fault.", by=staff.governance)
    assert sentences(release) == []
    with pytest.raises(Refused, match="withdrawn"):
        services.approve(selection=sent, by=staff.governance)


def test_a_new_release_keeps_the_earlier_words_that_still_hold(study, staff, release):
    one, two, *_ = keys(release)
    entries = [Entry(two, {"en": OWN}), Entry(one)]
    chosen = services.choose(release=release, entries=entries, by=staff.lead)
    services.approve(selection=chosen, by=staff.governance)
    # As if the figures had moved: one sentence's number is out of date, and one claim is gone.
    kept, plain = chosen.worded
    # The old share happens to be the upper end of the new interval.
    stale = re.findall(r"\d+%", plain.figure["en"])[-1] + " say so"
    outdated = replace(plain, words={"en": stale}, figure={"en": stale})
    moved = [kept, outdated, replace(plain, key="lean-0")]
    release.selections.filter(pk=chosen.pk).update(entries=list(map(asdict, moved)))

    second = propose_last_run(study, staff)
    offered = approved.waiting(second).worded
    assert [(each.key, each.words) for each in offered[:2]] == [(two, {"en": OWN}), (one, {})]
    assert len({each.item_id for each in offered}) == 3
    editor = Person(staff.lead).get(f"{HOME}governance/findings/{second.pk}/choose/")
    assert f'The release before said: “<bdi lang="en">{stale}' in editor.text


def test_a_release_from_before_findings_has_none_until_staff_choose_them(study, staff, release):
    release.selections.all().delete()
    lead, choose = Person(staff.lead), f"{HOME}governance/findings/{release.pk}/choose/"
    assert sentences(release) == []
    assert choose in lead.get(HOME).text

    def press(page, **pressed):
        rows = page.context["rows"]
        form = {box.name: box.text for row in rows for box in row.boxes}
        form |= {"key": [row.key for row in rows], "after": page.context["after"]}
        return lead.post(choose, form | pressed, follow=True)

    page = lead.get(choose)
    one, two, three, *rest = (row.key for row in page.context["rows"])
    page = press(press(page, down=one, **{"words-1-en": OWN}), remove=two)
    assert [each.key for each in page.context["page"]][:1] == [two]
    page = press(press(page, add=two), send="", **{"words-2-en": "Some 9999 agree"})
    assert "“9999” is not among" in page.text
    assert "Some 9999 agree</textarea>" in page.text
    page = press(page, preview="", **{"words-2-en": ""})
    assert escape(OWN) in page.text
    assert not release.selections.exists()

    assert "with governance" in press(page, send="").text
    sent = approved.waiting(release)
    assert [each.key for each in sent.worded] == [one, three, *rest, two]
    assert sentences(release) == []
    assert choose not in lead.get(HOME).text
    assert sent.get_absolute_url() in lead.get(f"{HOME}search/", {"q": "harbour spoken"}).text
    assert "spoken&lt;" not in Person(staff.editor).get(f"{HOME}search/", {"q": "harbour"}).text
    assert "someone saved other findings" in press(page, send="", **{"words-1-en": "Late"}).text

    approve = f"{sent.get_absolute_url()}1/approve/"
    assert "1/undo/approved/" in Person(staff.governance).post(approve, follow=True).text
    assert sentences(release)[0] == OWN


def test_back_and_put_back_keep_the_words(staff, release, monkeypatch):
    lead, choose = Person(staff.lead), f"{HOME}governance/findings/{release.pk}/choose/"
    one, two, *_ = keys(release)
    form = {"after": 1, "key": [one, two], "words-1-en": OWN}
    preview = lead.post(choose, form | {"preview": ""}).url
    without = lead.post(choose, form | {"remove": one}, follow=True)
    assert [row.key for row in without.context["rows"]] == [two]
    hidden = re.findall(r'name="(out-[^"]+)" value="([^"]*)"', without.text)
    form = {"after": 1, "key": two, "add": one} | {name: unescape(text) for name, text in hidden}
    again = lead.post(choose, form, follow=True)
    assert [row.boxes[0].text for row in again.context["rows"]] == ["", OWN]
    assert "Put back" not in again.text

    assert escape(OWN) in lead.get(preview).text
    assert approved.waiting(release) is None
    assert escape(OWN) not in Person(staff.researcher).get(preview).text
    monkeypatch.setattr(steps, "KEPT", 1)
    lead.post(choose, form)
    assert "no longer kept" in lead.get(preview).text


def test_a_preview_shows_what_would_change(release):
    one, two, three, *_ = approved.public(release).worded
    one = replace(
        one,
        drawn=one.drawn | {"es": "Cifras"},
        figure=one.figure | {"es": "Cifras"},
        words={"en": "Old", "es": "Viejo"},
    )
    changed = replace(one, words={"en": "New", "es": "Viejo"})
    shown = previews.of(release, [changed, three, two], [one, two, three]).findings
    assert [each.change for each in shown] == ["Words changed", "Moved", "Moved"]
    lines = [(line.public, line.is_left_behind) for line in shown[0].lines]
    assert lines == [("Old", False), ("", True)]
    shown = previews.of(release, [two, three], [one, two, three]).findings
    assert [each.change for each in shown] == ["", ""]


@pytest.mark.django_db(transaction=True)
def test_an_approval_and_a_change_at_one_moment_never_publish_unread_words(
    staff, release, monkeypatch
):
    read = reword(release, staff)
    # Each waits for the other between its check and its change, which the lock prevents.
    meeting, change = threading.Barrier(2, timeout=0.3), services._set

    def meet_then_change(*arguments):
        with suppress(threading.BrokenBarrierError):
            meeting.wait()
        change(*arguments)

    def attempt(action):
        try:
            action(Selection.objects.get(pk=read.pk))
        except Refused:
            return False
        finally:
            connection.close()
        return True

    monkeypatch.setattr(services, "_set", meet_then_change)
    both = [
        lambda found: services.approve(selection=found, by=staff.governance),
        lambda found: reword(found.release, staff, "Unread", after=2),
    ]
    with ThreadPoolExecutor(2) as pool:
        is_approved, is_changed = pool.map(attempt, both)
    assert meeting.broken
    assert is_changed
    assert (sentences(release) == [OWN]) == is_approved
    assert approved.waiting(release).worded[0].words == {"en": "Unread"}
