"""Publishing the covenant, and reading it from outside."""

import hashlib
from dataclasses import replace

import pytest
from django.core.exceptions import PermissionDenied
from django.dispatch import Signal

from civiq import presets
from civiq.presets.apply import create_study
from governance.covenant import services, signals
from governance.covenant.differences import differences
from governance.covenant.models import Policy
from governance.covenant.terms import LONGEST_TEXT, Terms
from items.review.changes import Piece
from studies.accounts import staff as staffing
from studies.errors import Refused
from studies.models import Role, Study, User
from tabular.errors import InputError
from tests.fixtures.study import PRESET

STAFF = "/studies/harbour/governance/covenant/"
NEW = STAFF + "new/"
PUBLIC = "/benchmarks/harbour/covenant/"
FIRST = Terms("Be kind to boats.\n\nCite us.", ("Piracy", "Smuggling"), "Report within a week.")
SECOND = replace(FIRST, agreement="Report within a <b>day</b>.")


@pytest.fixture
def first(client, study, staff):
    client.force_login(staff.governance)
    return services.publish(study=study, terms=FIRST, by=staff.governance)


def typed(terms=SECOND, **more):
    fields = vars(terms) | {"forbidden_uses": "\r\n".join(terms.forbidden_uses)}
    return fields | {"changes": "Sooner.", "seen": 1} | more


def listen(monkeypatch, name, *receivers):
    monkeypatch.setattr(signals, name, signal := Signal())
    for receiver in receivers:
        signal.connect(receiver, weak=False)


def test_a_study_is_private_until_its_draft_is_published(client, study, staff):
    Study.objects.update(name="Fish & Ships")
    assert client.get(PUBLIC).status_code == 404
    client.force_login(staff.governance)
    assert "Start from a draft" in client.get(STAFF).text
    draft = client.get(NEW).context["form"].initial
    assert "Fish & Ships comes from one community" in draft["text"]
    assert "opens the study’s public pages" in client.post(NEW, draft).text
    assert not study.covenants.exists()
    client.post(NEW, draft | {"publish": ""})
    client.logout()
    assert "Fish &amp; Ships comes from" in client.get(PUBLIC).text


def test_the_review_shows_the_changes_and_their_cost(client, study, first, monkeypatch):
    page = client.post(NEW, typed()).text
    assert "<del>week</del><ins>&lt;b&gt;day&lt;/b&gt;</ins>" in page
    assert "No signature on version 1 is in force" in page
    listen(monkeypatch, "counting_signatures", lambda covenant, **_: covenant.version + 2)
    assert "3 signatures" in client.post(NEW, typed()).text
    assert "Sooner.</textarea>" in client.post(NEW, typed(edit="")).text
    assert study.covenants.count() == 1


def test_publishing_twice_gives_one_version_and_one_signal(client, study, first, monkeypatch):
    heard = []
    listen(monkeypatch, "published", lambda covenant, **_: heard.append(covenant))
    for _ in range(2):
        assert client.post(NEW, typed(publish="")).url == STAFF
    assert heard == [study.covenants.get(version=2)] == [study.covenants.latest()]
    assert study.audit_trail.latest("pk").detail == {"digest": heard[0].digest}
    assert heard[0].digest != first.digest


def test_a_failing_receiver_leaves_nothing_published(study, first, monkeypatch):
    listen(monkeypatch, "published", lambda **_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        services.publish(study=study, terms=SECOND, changes="Sooner.", by=None)
    assert study.covenants.latest() == first


def test_a_colleagues_version_is_not_replaced_unseen(client, study, first):
    services.publish(study=study, terms=replace(FIRST, text="New."), changes="Short.", by=None)
    response = client.post(NEW, typed(publish=""))
    assert "Version 2 was published while you were editing" in response.text
    assert response.context["form"]["seen"].value() == 2
    assert "Sooner.</textarea>" in response.text
    assert study.covenants.count() == 2


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (typed(changes=" "), "Say what changed"),
        (typed(forbidden_uses="-\n"), "List from 1 to 30"),
        (typed(forbidden_uses="x" * 301), "use 1 is over"),
        (typed(text="x" * (LONGEST_TEXT + 1)), "over 30,000"),
    ],
)
def test_a_refusal_keeps_what_was_typed(client, study, first, fields, message):
    page = client.post(NEW, fields | {"publish": ""}).text
    assert message in page
    assert "&lt;b&gt;day" in page
    assert study.covenants.count() == 1


def test_bullets_and_stray_spaces_are_no_change(client, first):
    uses = "1. Piracy \r\n\r\n•\tSmuggling\r\n- piracy"
    fields = typed(FIRST, text=" Be kind to boats. \r\n\r\nCite us.\r\n", forbidden_uses=uses)
    assert "the same as version 1" in client.post(NEW, fields).text


def test_only_governance_publishes(study, staff):
    with pytest.raises(PermissionDenied):
        services.publish(study=study, terms=FIRST, by=staff.lead)


def test_a_comparison_holds_only_what_differs():
    new = replace(
        FIRST, text="Be kind to all boats.\n\nCite us.", forbidden_uses=("Piracy", "Theft")
    )
    found = differences(FIRST, new)
    assert list(found) == ["covenant.text", "covenant.forbidden"]
    (paragraph,) = found["covenant.text"]
    assert "".join(piece.kept + piece.added for piece in paragraph) == "Be kind to all boats."
    assert "".join(piece.kept + piece.removed for piece in paragraph) == "Be kind to boats."
    assert found["covenant.forbidden"] == [[Piece(removed="Smuggling")], [Piece(added="Theft")]]


def test_anyone_reads_cites_and_checks_each_version(client, study, first):
    before = client.get(PUBLIC + "1/covenant.txt").content
    second = services.publish(study=study, terms=SECOND, changes="Sooner.", by=None)
    client.logout()
    page = client.get(PUBLIC).text
    for words in (second.digest, "Sooner.", "<del>week</del>", f"http://testserver{PUBLIC}2/"):
        assert words in page
    assert "<b>" not in page
    assert "governance" not in page, "Who published it is not public."
    assert "has been replaced" in client.get(PUBLIC + "1/").text
    assert client.get(PUBLIC + "1/covenant.txt").content == before
    assert hashlib.sha256(before.split(b"\n", 3)[3]).hexdigest() == first.digest
    assert b"2. Smuggling" in before
    assert {client.get(PUBLIC + path).status_code for path in ("0/", "3/covenant.txt")} == {404}


def test_more_versions_take_no_more_queries(client, study, staff, first, count_queries):
    few = [count_queries(client.get, page) for page in (STAFF, PUBLIC)]
    for text in "abc":
        terms = replace(FIRST, text=text)
        services.publish(study=study, terms=terms, changes="Short.", by=staff.governance)
    assert [count_queries(client.get, page) for page in (STAFF, PUBLIC)] == few


def test_governance_sets_the_policy(client, study, first):
    assert "No request can be decided" in client.get(STAFF).text
    fields = {"quorum": 1, "grant_days": 90, "report_days": 180}
    assert "errorlist" in client.post(STAFF + "policy/", fields | {"quorum": 0}).text
    for _ in range(2):
        client.post(STAFF + "policy/", fields)
    assert Policy.of(study).grant_days == 90
    entry = study.audit_trail.get(action="access_policy.set")
    assert entry.detail == {"quorum": 1, "grant_days": 90}
    assert "No request can be decided" not in client.get(STAFF).text
    assert "90 days" in client.get(PUBLIC).text


def test_a_closed_account_is_not_counted_as_a_voter(client, study, staff, first):
    staffing.add(study=study, username="gone", roles=[Role.GOVERNANCE], by=None)
    assert "No request can be decided" not in client.get(STAFF).text
    User.objects.filter(username="gone").update(is_active=False)
    assert "No request can be decided" in client.get(STAFF).text


def test_the_preset_forbids_the_papers_five_uses(db):
    covenant = create_study(slug="voices", preset=presets.load("black-us-adults")).covenants.get()
    words = ("policing", "Immigration", "credit", "Tenant", "punitive")
    assert all(word in use for word, use in zip(words, covenant.forbidden_uses, strict=True))
    for promise in ("any model", "Cite this covenant", "re-identification", "usage report"):
        assert promise in covenant.as_text()


def test_a_presets_faulty_covenant_makes_no_study(db, tmp_path):
    path = tmp_path / "own.toml"
    start = PRESET.read_text() + '\n[covenant]\ntext = " "\nforbidden_uses = ["Piracy"]\n'
    path.write_text(start)
    with pytest.raises(InputError, match="covenant agreement"):
        presets.load(str(path))
    path.write_text(start + 'agreement = "Report."')
    with pytest.raises(Refused, match="covenant has no text"):
        create_study(slug="own", preset=presets.load(str(path)))
    assert not Study.objects.exists()
