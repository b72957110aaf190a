import re

from django.test import Client

from studies.accounts import tokens
from studies.accounts.second_factor import devices
from tests.civiq.api.callers import STUDY, Script
from tests.governance.applicants import Person, actions
from tests.studies.accounts.test_second_factor import set_up


def made_on_the_page(person, name):
    secret = re.search(r'id="token">([^<]+)', person.post("/account/tokens/", {"name": name}).text)
    return Client(headers={"Authorization": f"Bearer {secret[1]}"})


def test_a_study_that_requires_two_factors_takes_only_tokens_made_with_them(study, staff, settings):
    settings.OTP_TOTP_THROTTLE_FACTOR = 0
    person = Person(staff.editor)
    assert 'href="/account/tokens/"' in person.get("/password/").text
    weak = made_on_the_page(person, "before")
    assert weak.get(STUDY).json()["roles"] == ["editor"]
    devices.require(study=study, is_required=True, by=None)
    set_up(person)
    strong = made_on_the_page(person, "after")
    assert weak.get(STUDY).json()["code"] == "second_factor"
    assert weak.get("/api/v1/studies/").json()["results"] == []
    assert strong.get("/api/v1/studies/").json()["results"] == [strong.get(STUDY).json()]
    devices.turn_off(user=staff.editor, by=None)
    set_up(person)
    assert strong.get(STUDY).json()["code"] == "second_factor"
    assert actions(study, "account.token") == ["account.token_created"] * 2


def test_only_a_live_token_of_a_live_account_counts(study, staff):
    refused = Person(staff.lead).get(STUDY)
    assert (refused.status_code, refused["WWW-Authenticate"]) == (401, "Bearer")
    revoked, disabled = Script(staff.lead), Script(staff.editor)
    assert revoked.call("")["slug"] == disabled.call("")["slug"] == "harbour"
    tokens.revoke(token=staff.lead.api_tokens.get(), by=staff.lead)
    staff.editor.is_active = False
    staff.editor.save()
    for script in (revoked, disabled):
        assert script.call("", expect=401)["code"] == "bad_token"
