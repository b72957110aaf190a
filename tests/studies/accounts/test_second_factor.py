import re
from base64 import b32decode

import pytest
from django.test import Client
from django_otp.oath import totp

from studies import ratelimit
from studies.accounts import sign_in
from studies.accounts.second_factor import devices

HOME, PASSWORD = "/studies/harbour/", "three herring boats"


@pytest.fixture(autouse=True)
def unhurried(settings, monkeypatch):
    settings.OTP_TOTP_THROTTLE_FACTOR = settings.OTP_STATIC_THROTTLE_FACTOR = 0
    monkeypatch.setattr(ratelimit, "_whole_at", [0.0] * ratelimit.BUCKETS)


def signing_in(user, password=PASSWORD):
    if not user.has_usable_password():
        user.set_password(PASSWORD)
        user.save()
    client = Client()
    client.reply = client.post("/sign-in/", {"username": user.username, "password": password})
    return client


def set_up(client):
    """Returns the key that the app holds, and the spare codes."""
    shown = re.search(r'<code translate="no">([^<]+)', client.get("/second-factor/").text)[1]
    key = b32decode(shown.replace(" ", ""))
    assert "That code is wrong" in client.post("/second-factor/", {"code": "x"}).text
    page = client.post("/second-factor/", {"code": f"{totp(key):06}"}).text
    return key, re.findall(r"<li><code>(\w+)", page)


def test_with_a_second_factor_the_password_alone_opens_nothing(study, staff):
    earlier, client = signing_in(staff.editor), signing_in(staff.editor)
    key, spare = set_up(client)
    assert (client.get(HOME).status_code, len(spare)) == (200, 8)
    thief = signing_in(staff.editor)
    for visitor in (earlier, thief):
        for path in (HOME, "/account/", "/password/", "/second-factor/"):
            assert visitor.get(path).url == f"/sign-in/code/?next={path}"
    assert thief.post("/second-factor/", {"off": 1, "code": spare[0]}).url.startswith("/sign-in/")

    def give(code, visitor=thief):
        return visitor.post("/sign-in/code/?next=//elsewhere.example", {"code": code})

    assert "wrong or used" in give(f"{totp(key, drift=-1):06}").text
    assert give(f"{totp(key, drift=1):06}").url == "/"
    assert give(spare[0].upper(), earlier).url == "/"
    assert "wrong or used" in give(spare[0], signing_in(staff.editor)).text
    client.post("/second-factor/", {"off": 1, "code": spare[1]})
    assert signing_in(staff.editor).get(HOME).status_code == 200
    actions = study.audit_trail.filter(action__startswith="account").values_list(
        "action", flat=True
    )
    assert sorted(actions) == ["account.second_factor_off", "account.second_factor_on"]


def test_wrong_codes_slow_the_next_try(staff, settings):
    key, _ = set_up(signing_in(staff.editor))
    settings.OTP_TOTP_THROTTLE_FACTOR = 600
    client = signing_in(staff.editor)
    for code in ("000000x", f"{totp(key, drift=1):06}"):
        assert "Wait a moment" in client.post("/sign-in/code/", {"code": code}).text


def test_a_study_can_require_it_and_the_operator_can_reset_it(study, staff):
    lead, editor = signing_in(staff.lead), signing_in(staff.editor)
    assert editor.post(f"{HOME}staff/second-factor/", {"on": 1}).status_code == 403
    lead.post(f"{HOME}staff/second-factor/", {"on": 1})
    for client in (lead, editor):
        assert client.get(HOME).url == f"/second-factor/?next={HOME}"
    assert lead.post(f"{HOME}staff/second-factor/").url.startswith("/second-factor/")
    set_up(editor)
    assert editor.get(HOME).status_code == 200
    devices.turn_off(user=staff.editor, by=None)
    assert editor.get(HOME).url.startswith("/second-factor/")


def test_an_account_takes_only_so_many_wrong_passwords(staff):
    for _ in range(2):
        for _ in range(sign_in.TRIES.burst - 1):
            assert "do not go together" in signing_in(staff.editor, "wrong").reply.text
        assert signing_in(staff.editor).reply.status_code == 302
    for _ in range(sign_in.TRIES.burst):
        signing_in(staff.editor, "wrong")
    assert "Wait a minute" in signing_in(staff.editor).reply.text
    assert signing_in(staff.lead).reply.status_code == 302
