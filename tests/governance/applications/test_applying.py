import hashlib

import pytest

from governance.applications import signatures, votes
from governance.applications.models import Application, Signature
from governance.releases import decisions as releasing
from studies.errors import Refused
from tests.governance.applicants import (
    APPLY,
    GOVERNANCE,
    STATEMENT,
    Person,
    amend_covenant,
    applicant,
    filled_in,
    subjects,
    submit,
    take_mail,
)


def test_every_part_tick_and_the_name_is_needed_and_the_typing_is_kept(offered, ada, staff):
    for name in [*STATEMENT, "releases", "use_1", "use_2", "agrees", "name"]:
        page = ada.post(APPLY, filled_in(offered, oversight="Ask <Bo>.", **{name: None})).text
        assert "Nothing was saved yet" in page, name
        assert "Ask &lt;Bo&gt;." in page
    assert "at most 4000" in ada.post(APPLY, filled_in(offered, safeguards="x" * 4001)).text
    with pytest.raises(Refused, match="This one is left: Credit scoring"):
        signatures.sign(
            assent=signatures.Assent(offered.covenant, ["Surveillance"], "Ada"), by=ada.user
        )
    assert "First, your address" in Person(staff.editor).post(APPLY, filled_in(offered)).text
    releasing.withdraw(release=offered, reason="A slip.", by=None)
    assert "no longer offered" in ada.post(APPLY, filled_in(offered)).text
    assert not Application.objects.exists()
    assert not Signature.objects.exists()


def test_the_copy_holds_the_text_that_was_signed_whatever_comes_later(study, application, ada):
    signed = application.latest.signature
    (mail,) = take_mail("ada@example.org")
    amend_covenant(study)
    copy = ada.get(f"/account/signatures/{signed.pk}/").text
    assert copy in mail.body
    terms = copy.split("\n", 3)[3].partition("\nSigned by Ada Marsh (ada@example.org)")[0]
    assert hashlib.sha256(terms.encode()).hexdigest() == signed.digest
    assert "2. Credit scoring" in terms
    assert "Smuggling" not in copy
    with pytest.raises(TypeError, match="never changes"):
        signed.save()


def test_ticks_made_under_an_older_version_sign_nothing(study, offered, ada):
    form = filled_in(offered, use_3="on")
    amend_covenant(study)
    page = ada.post(APPLY, form)
    assert "The covenant changed while this page was open" in page.text
    assert STATEMENT["safeguards"] in page.text
    assert not any(tick.value() for tick in page.context["signature"].renunciations)
    old = signatures.Assent(offered.covenant, offered.covenant.forbidden_uses, "Ada")
    with pytest.raises(Refused, match="covenant changed"):
        signatures.sign(assent=old, by=ada.user)
    assert not Signature.objects.exists()


def test_a_form_sent_twice_counts_once_but_a_changed_one_is_not_dropped(offered, board, ada):
    form = filled_in(offered)
    assert ada.post(APPLY, form).url == ada.post(APPLY, form).url
    application = Application.objects.get()
    assert subjects(board[0].email) == [f"{application} needs your vote"]
    changed = form | {"safeguards": "Two locks."}
    page = ada.post(APPLY, changed).text
    assert "another request open" in page
    assert "Two locks." in page
    votes.send_back(submission=application.latest, reason="More locks.", by=board[0])
    ada.post(APPLY, changed)
    kept = application.submissions.order_by("pk").values_list("safeguards", flat=True)
    assert list(kept) == ["One locked laptop.", "Two locks."]


def test_a_draft_is_kept_from_staff_and_deleted_on_withdrawal(offered, board, ada):
    ada.post(APPLY, {"draft": "", "title": "Half a thought"})
    draft, governor = Application.objects.get(), Person(board[0])
    assert "Half a thought" in ada.get(APPLY).text
    assert "Half a thought" in ada.get(draft.own_url).text
    assert "Half a thought" not in governor.get(f"{GOVERNANCE}requests/").text
    assert governor.get(draft.get_absolute_url()).status_code == 404
    ada.post(f"{draft.own_url}withdraw/")
    assert not Application.objects.exists()
    assert take_mail(board[0].email) == []


def test_only_its_applicant_withdraws_a_request_and_may_then_make_another(
    offered, application, board, ada
):
    vote = {"submission": application.latest, "approves": True, "reason": "Fine.", "by": board[0]}
    votes.vote(**vote)
    assert applicant("bo@example.org").post(f"{application.own_url}withdraw/").status_code == 404
    assert ada.get(APPLY).url == application.own_url
    ada.post(f"{application.own_url}withdraw/")
    with pytest.raises(Refused, match="it was withdrawn"):
        votes.vote(**vote)
    assert submit(ada, offered) != application
