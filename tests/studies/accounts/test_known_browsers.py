"""A stranger's guesses never shut an owner's usual browser out, and guessing stays slow."""

import pytest
from django.test import Client
from django_otp.oath import totp
from django_otp.plugins.otp_totp.models import TOTPDevice

from studies import ratelimit
from studies.accounts import account_mail, known_browsers, sign_in
from studies.accounts.second_factor import devices
from studies.models import User
from tests.governance.applicants import PASSWORD, link_in, take_mail, unhurried  # noqa: F401

pytestmark = pytest.mark.usefixtures("db", "unhurried")

ADA, BO, NEW = "ada@example.org", "bo@example.org", "a mended fishing net"
CHOSEN = {"new_password1": NEW, "new_password2": NEW}


def signs_in(browser, password=PASSWORD, name=ADA):
    return browser.post("/sign-in/", {"username": name, "password": password}).status_code == 302


def gives(browser, code):
    return browser.post("/sign-in/code/", {"code": code}).status_code == 302


def used_by(*names):
    browser = Client()
    for name in names:
        assert signs_in(browser, name=name)
        browser.post("/sign-out/")
    return browser


def guess_passwords(browser):
    for _ in range(sign_in.TRIES.burst):
        assert not signs_in(browser, "wrong")


@pytest.fixture(autouse=True)
def owner(db):
    User.objects.create_user(BO, BO, PASSWORD)
    return User.objects.create_user(ADA, ADA, PASSWORD)


def test_a_stranger_on_the_same_network_shuts_out_only_unknown_browsers(monkeypatch):
    usual, of_another, forged = used_by(ADA, BO), used_by(BO), Client()
    forged.cookies[known_browsers.COOKIE] = "0123-4567.é..-"
    guess_passwords(Client())
    assert not any(map(signs_in, (Client(), of_another, forged)))
    monkeypatch.setattr(ratelimit, "BURST", 1)
    assert signs_in(usual)
    assert not signs_in(Client())


def test_a_known_browser_has_few_guesses_and_uses_up_no_other_browsers():
    desk, laptop = used_by(ADA), used_by(ADA)
    for _ in range(2):
        guess_passwords(desk)
    assert not signs_in(desk)
    assert signs_in(laptop)


def test_a_new_password_keeps_only_the_browser_that_chose_it():
    thief, own = used_by(ADA), Client()
    signs_in(own)
    own.post("/password/", {"old_password": PASSWORD, **CHOSEN})
    own.post("/sign-out/")
    guess_passwords(Client())
    assert (signs_in(thief, NEW), signs_in(own, NEW)) == (False, True)


def test_a_thiefs_wrong_codes_do_not_shut_the_owner_out_even_after_a_reset(owner, settings):
    settings.OTP_TOTP_THROTTLE_FACTOR = settings.OTP_STATIC_THROTTLE_FACTOR = 600
    thief, usual = used_by(ADA), Client()
    signs_in(usual)
    key = devices.pending(owner).bin_key
    usual.post("/second-factor/", {"code": f"{totp(key, drift=-1):06}"})
    usual.post("/sign-out/")
    right = f"{totp(key):06}"
    for code in ("wrong", right):
        signs_in(thief)
        assert not gives(thief, code)

    usual.post("/account/forgotten/", {"email": ADA})
    usual.post(usual.get(link_in(take_mail(ADA)[0].body)).url, CHOSEN)
    assert not gives(usual, "a slip")
    assert TOTPDevice.objects.get().throttling_failure_count == 1
    assert gives(usual, right)

    usual.post("/sign-out/")
    signs_in(usual, NEW)
    for _ in range(devices.OWN_TRIES.burst + 1):
        assert not gives(usual, "wrong")
    assert not gives(usual, f"{totp(key, drift=1):06}")


def test_a_stranger_cannot_use_up_the_owners_reset_links():
    def asks(browser, address=ADA):
        return browser.post("/account/forgotten/", {"email": address}).status_code == 302

    usual = used_by(ADA)
    for number in range(account_mail.PER_MAILBOX.burst):
        assert asks(Client(), f"ada+{number}@example.org")
    assert not asks(Client())
    assert [asks(usual) for _ in range(4)] == [True, True, True, False]
    assert len(take_mail(ADA)) == 3
