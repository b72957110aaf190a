"""A tablet that people pass on keeps whoever is using it, and forgets whoever has left."""

import time

import pytest
from playwright.sync_api import expect

from surveys.assignment import next_block
from surveys.models import Answer, Block, Respondent
from surveys.respondent import answers
from surveys.respondent.cookies import SHARED_LIFE, SHARED_WARNING
from tests.fixtures.instruments import prompt_row
from tests.fixtures.site import PHONE, assert_usable
from tests.fixtures.study import JOIN, Phone
from tests.surveys.respondent.phone_steps import answer, finish, join, slots, stored_on, thanked

LIFE_MS, WARNING_MS = SHARED_LIFE.seconds * 1000, SHARED_WARNING.seconds * 1000
WORDS = "My brother was inside."


@pytest.fixture(autouse=True)
def cookie(study, link):
    link.wave.links.update(is_shared=True)
    return f"civiq_{study.pk}_shared"


@pytest.fixture
def tablet(in_block, new_page):
    """Start a block on a tablet whose clock the test can move."""

    def start():
        page = new_page(PHONE)
        page.clock.install()
        return in_block(page)

    return start


def held(page, name):
    return [each for each in page.context.cookies() if each["name"] == name]


def heading(page):
    return page.get_by_role("heading", level=1).last


def take_essay(page, link):
    """Finish the block in hand behind the page's back, and open an essay."""
    answers.save(block_id=Block.objects.get().pk, said={}, finish=True)
    next_block.hand_out(
        respondent=Respondent.objects.get(), link=link, language="en", kind="prompt"
    )
    page.reload()


def test_a_save_renews_the_cookie_of_its_own_respondent_only(new_phone, cookie):
    phone, other = new_phone(), new_phone()
    renewed = phone.save(q1=1, quietly=1).cookies[cookie]
    assert renewed["max-age"] == SHARED_LIFE.seconds
    assert not other.save(phone.token(), q1=2, quietly=1).cookies


def test_a_plain_form_sent_after_the_device_forgot_its_owner_says_both(new_phone, cookie):
    phone = new_phone()
    token = phone.token()
    del phone.cookies[cookie]
    page = phone.finish(token, q1=1).text
    assert "Your answers are saved. This shared device has since forgotten" in page
    assert Block.objects.get().is_finished


def test_a_consent_page_that_waited_longer_than_its_cookie_still_works(link):
    phone = Phone()
    assert "About you" in phone.post(f"{JOIN}consent/1/", {"s1": "yes"}, follow=True).text


def test_history_cannot_send_the_last_persons_form_again(new_phone, cookie):
    phone = new_phone()
    before = phone.cookies["csrftoken"].value
    del phone.cookies[cookie]
    phone.get(JOIN)
    assert phone.cookies["csrftoken"].value != before


def test_someone_slow_and_offline_keeps_their_place(tablet, cookie):
    page = tablet()
    page.context.set_offline(True)
    page.context.add_cookies([held(page, cookie)[0] | {"expires": time.time() + 60}])
    page.clock.fast_forward(LIFE_MS - WARNING_MS)
    expect(page.get_by_role("alertdialog", name="Still there?")).to_be_visible()
    assert_usable(page)
    page.get_by_role("button", name="I am still here").tap()
    assert held(page, cookie)[0]["expires"] > time.time() + SHARED_LIFE.seconds - 60
    page.clock.fast_forward(LIFE_MS // 2)
    finish(page, 2, 3, 4, 1)
    page.context.set_offline(False)
    thanked(page)

    code = page.locator("p.code").inner_text()
    page.clock.fast_forward(LIFE_MS)
    expect(heading(page)).to_have_text("This screen was cleared")
    assert code not in page.content()
    page.go_back()
    expect(heading(page)).to_have_text("We would like to hear from you")


def test_an_idle_screen_clears_without_a_signal_and_its_answers_still_arrive(tablet, cookie):
    page = tablet()
    page.context.set_offline(True)
    answer(page, 1, 2)
    page.locator("[name=q2][value='3']").tap()
    page.clock.fast_forward(LIFE_MS)
    expect(page.get_by_text("still waiting for a signal")).to_be_visible()
    assert (page.locator("input").count(), held(page, cookie)) == (0, [])
    assert_usable(page)
    page.context.set_offline(False)
    expect(page.get_by_text("still waiting for a signal")).to_be_hidden(timeout=20_000)
    assert (slots(), page.evaluate("localStorage.length")) == ([2, 3, 0, 0], 0)
    page.get_by_role("link", name="Continue").tap()
    expect(heading(page)).to_have_text("We would like to hear from you")


def test_typed_words_wait_unseen_and_unsent_for_their_writer(link, add_items, tablet):
    add_items(prompt_row("P1"), approved=True)
    page = tablet()
    page.get_by_role("link", name="Get your codes").tap()
    code = page.locator("p.code").inner_text()
    page.go_back()
    take_essay(page, link)
    page.get_by_role("textbox").fill(WORDS)
    page.clock.fast_forward(LIFE_MS)
    page.get_by_role("link", name="Continue").tap()
    page.get_by_role("link", name="Started before?").tap()
    assert Answer.objects.get(item__kind="prompt").value is None
    page.get_by_label("Recovery code").wait_for()
    assert "brother" not in stored_on(page)
    page.get_by_label("Recovery code").fill(code)
    page.get_by_role("button", name="Continue").tap()
    expect(page.get_by_role("textbox")).to_have_value(WORDS, timeout=20_000)
    page.clock.fast_forward("25:00:00")
    expect(heading(page)).to_have_text("This screen was cleared")
    assert page.evaluate("localStorage.length") == 0


def test_clearing_by_hand_is_at_once_in_every_tab_and_loses_no_answer(in_block):
    page = in_block()
    other = page.context.new_page()
    other.goto(page.url)
    page.context.route("**/save/", lambda route: route.abort())
    answer(page, 1, 2)
    page.get_by_role("link", name="then clear this device").tap()
    code = page.locator("p.code").inner_text()
    page.get_by_role("button", name="clear this device").tap()
    for tab in (page, other):
        expect(tab.get_by_text("still waiting for a signal")).to_be_visible()
    page.context.unroute("**/save/")
    expect(heading(page)).to_have_text("We would like to hear from you", timeout=20_000)
    assert (slots(), page.evaluate("localStorage.length")) == ([2, 0, 0, 0], 0)
    page.go_back()
    assert code not in page.content()
    join(page)
    assert Respondent.objects.count() == 2


def test_without_a_script_it_asks_then_covers_the_page_and_sends_it(in_block):
    def idle(milliseconds):
        page.evaluate(
            "ms => document.getAnimations().forEach(a => a.currentTime = ms)", milliseconds
        )

    page = in_block(java_script_enabled=False)
    page.locator("[name=q1][value='2']").tap()
    idle(LIFE_MS - WARNING_MS - 30_000)
    expect(page.get_by_role("heading", name="Still there?")).to_be_hidden()
    idle(LIFE_MS - WARNING_MS)
    with page.expect_navigation():
        page.get_by_role("button", name="I am still here").tap()
    page.locator("[name=q2][value='3']").tap()
    idle(LIFE_MS)
    expect(page.locator("main")).to_be_hidden()
    page.get_by_role("button", name="Continue").tap()
    expect(heading(page)).to_have_text("We would like to hear from you")
    assert (slots(), Block.objects.get().is_finished) == ([2, 3, 0, 0], False)


def test_without_a_script_typed_words_come_back_unsent_when_it_asks(link, add_items, new_phone):
    add_items(prompt_row("P1"), approved=True)
    phone = new_phone()
    phone.finish()
    phone.another_block(kind="prompt")
    assert WORDS in phone.post(f"{JOIN}keep/", {"block": phone.token(), "w1": WORDS}).text
    assert Answer.objects.get(item__kind="prompt").value is None
