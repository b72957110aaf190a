from playwright.sync_api import expect

from studies import ratelimit
from surveys.models import Respondent, Tombstone
from tests.fixtures.site import assert_usable
from tests.fixtures.study import JOIN, Phone
from tests.surveys.respondent.phone_steps import answer, slots
from tests.surveys.test_erasure_record import heard  # noqa: F401

WITHDRAW = f"{JOIN}withdraw/"


def test_a_visitor_who_confirms_withdraws_nobody_and_is_told_so(new_phone, heard):  # noqa: F811
    new_phone()
    stranger = Phone()
    for _ in range(2):
        assert "nothing was deleted" in stranger.post(WITHDRAW, {"confirm": 1}).text
        stranger.get(JOIN)
    assert (heard, Respondent.objects.count()) == ([], 1)


def test_one_persons_form_never_withdraws_whoever_has_the_browser_now(new_phone):
    owner = new_phone().get(f"{JOIN}your-data/").context["visit"].owner
    assert "recovery code" in new_phone().post(WITHDRAW, {"confirm": 1, "owner": owner}).text
    assert not Tombstone.objects.exists()


def test_withdrawing_by_code_twice_withdraws_once_and_spares_the_phones_owner(new_phone, heard):  # noqa: F811
    code = new_phone().get(f"{JOIN}your-data/").context["code"]
    lent = new_phone()
    own_block = lent.token()
    for _ in range(2):
        page = lent.post(WITHDRAW, {"confirm": 1, "code": code}, follow=True)
        assert "You have withdrawn" in page.text
    lent.post(f"{JOIN}recover/", {"earlier": ""})
    assert (len(heard), lent.token()) == (1, own_block)


def test_a_withdrawal_that_only_the_record_remembers_holds_on_every_page(new_phone):
    phone = new_phone()
    token, code = phone.token(), phone.get(f"{JOIN}your-data/").context["code"]
    phone.post(WITHDRAW, {"confirm": 1})
    for request in (
        lambda: phone.get(JOIN),
        phone.join,
        lambda: phone.save(token, q1=1, quietly=1),
        lambda: Phone().post(f"{JOIN}recover/", {"code": code}, follow=True),
    ):
        Tombstone.objects.all().delete()  # as in a backup from before they came
        assert "have been deleted" in request().text
    assert not Respondent.objects.exists()


def test_guessing_codes_to_withdraw_is_slowed(link, monkeypatch):
    monkeypatch.setattr(ratelimit, "monotonic", lambda: 1e9)
    monkeypatch.setattr(ratelimit, "_whole_at", [0.0] * ratelimit.BUCKETS)
    monkeypatch.setattr(ratelimit, "BURST", 2)
    guesses = [Phone().post(WITHDRAW, {"confirm": 1, "code": n}).status_code for n in range(5)]
    assert (guesses[0], guesses[-1]) == (404, 429)


def test_a_lapsed_cookie_asks_for_the_code_and_drops_no_answer_until_it_is_done(in_block):
    page = in_block()
    page.route("**/save/", lambda route: route.abort())
    answer(page, 1, 2)
    page.get_by_role("link", name="your data").tap()
    code = page.locator("p.code").inner_text()
    page.get_by_role("link", name="Withdraw").tap()
    expect(page.locator("h1")).to_have_text("Withdraw from the study")
    page.context.clear_cookies()
    page.get_by_label("Yes, delete").tap()
    page.get_by_role("button", name="Withdraw").tap()
    page.get_by_label("Recovery code").fill(code[:-1])
    page.get_by_label("Yes, delete").tap()
    page.get_by_role("button", name="Withdraw").tap()
    expect(page.get_by_text("We do not know this code")).to_be_visible()
    expect(page.locator("h1")).to_have_text("You have not withdrawn yet")
    assert_usable(page)
    assert (slots(), page.evaluate("localStorage.length")) == ([0] * 4, 1)
    page.get_by_label("Recovery code").fill(code)
    with page.expect_navigation():
        page.get_by_role("button", name="Withdraw").tap()
    expect(page.locator("h1")).to_have_text("You have withdrawn")
    assert (Respondent.objects.count(), page.evaluate("localStorage.length")) == (0, 0)


def test_a_withdrawal_without_the_forms_token_is_refused(new_phone):
    phone = new_phone()
    phone.handler.enforce_csrf_checks = True
    assert phone.post(WITHDRAW, {"confirm": 1}).status_code == 403
    assert Respondent.objects.count() == 1


def test_a_shared_device_shows_the_recovery_code_before_the_first_answer(link):
    link.is_shared = True
    link.save()
    (phone := Phone()).join()
    assert phone.get(f"{JOIN}your-data/").context["code"] in phone.get(JOIN).text
