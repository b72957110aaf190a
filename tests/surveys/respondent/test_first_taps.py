"""From the link to the first item with the shipped preset, and back again in another browser."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from civiq import presets
from civiq.presets.apply import create_study
from surveys import keys
from surveys.models import Respondent
from tests.fixtures.site import PHONE, assert_usable
from tests.fixtures.study import JOIN

SMALL_PHONE = PHONE | {"viewport": {"width": 360, "height": 640}}
MOST_TAPS = 12
SAID = {
    "age": "60+",
    "gender": "Female",
    "region": "South",
    "urbanicity": "Rural",
    "education": "High school",
    "income": "Under $40,000",
    "disability": "No disability",
}
COUNT_TAPS = "addEventListener('pointerdown', () => console.log('tap'), true)"


class TestWithThePreset:
    @pytest.fixture
    def study(self, db):
        return create_study(slug="harbour", preset=presets.load("black-us-adults"))

    def test_the_first_item_is_at_most_twelve_taps_from_the_link(self, live_server, link, new_page):
        page, heard = new_page(SMALL_PHONE), []
        page.add_init_script(COUNT_TAPS)
        page.on("console", lambda note: heard.append(note.text))
        page.goto(live_server.url + JOIN)
        assert_usable(page)
        start = page.get_by_role("link", name="Let’s start")
        expect(start).to_be_in_viewport(ratio=1)
        start.tap()
        expect(page.get_by_text("Skip any question, and stop")).to_be_visible()
        expect(page.get_by_text("A cookie on this device")).to_be_hidden()
        assert_usable(page)
        page.get_by_role("button", name="I agree").tap()
        questions = [
            *link.study.survey.screener,
            *(link.study.strata.get(name=n).question for n in SAID),
        ]
        for question, label in zip(questions, ("Yes", "Yes", *SAID.values()), strict=True):
            step = page.get_by_role("group", name=question)
            expect(step).to_be_visible()
            expect(page.get_by_role("group")).to_have_count(1)
            if question in (questions[0], questions[2]):
                assert_usable(page)
            step.get_by_label(label, exact=True).tap()
        expect(page.get_by_role("heading", name="Round 1")).to_be_visible()
        assert len(questions) < heard.count("tap") <= MOST_TAPS
        person = Respondent.objects.get()
        assert person.demographics == SAID
        assert person.unasked == ["diaspora", "faith", "carceral_history", "sexual_orientation"]
        page.evaluate("document.forms.block.submit()")
        page.get_by_role("button", name="Next round").tap()
        expect(page.get_by_role("group", name="your roots")).to_be_visible()

    def test_the_way_in_the_code_and_the_later_strata_need_no_script(
        self, live_server, link, new_page
    ):
        page = new_page(SMALL_PHONE, java_script_enabled=False)
        page.goto(live_server.url + JOIN)
        page.get_by_role("link", name="Let’s start").tap()
        page.get_by_text("Read the whole text").tap()
        expect(page.get_by_text("A cookie on this device")).to_be_visible()
        page.get_by_role("button", name="I agree").tap()
        expect(page.get_by_role("group")).to_have_count(2)
        for yes in page.get_by_label("Yes").all():
            yes.tap()
        page.get_by_role("button", name="Continue").tap()
        page.get_by_label("60+").tap()
        page.get_by_role("button", name="Continue").tap()
        page.get_by_role("button", name="Finish").tap()
        with page.expect_download() as saving:
            page.get_by_role("link", name="Save it as a file").tap()
        assert page.locator(".code").inner_text() in Path(saving.value.path()).read_text(
            "utf-8-sig"
        )
        page.get_by_role("button", name="Next round").tap()
        page.get_by_label("Muslim").tap()
        page.get_by_role("button", name="Continue").tap()
        expect(page.get_by_role("heading", name="Round 2")).to_be_visible()
        assert Respondent.objects.get().demographics == {"age": "60+", "faith": "Muslim"}


@pytest.mark.parametrize(
    ("browser_has", "button"),
    [
        ("navigator.share = async ({text}) => { self.kept = text }", "Send it to myself"),
        ("navigator.clipboard.writeText = async (text) => { self.kept = text }", "Copy my code"),
        (
            "delete Navigator.prototype.clipboard;"
            "addEventListener('copy', ({target}) => { self.kept = target.value })",
            "Copy my code",
        ),
    ],
    ids=["share", "clipboard", "neither"],
)
def test_one_tap_saves_a_link_that_brings_them_back_and_no_address_holds_the_code(
    live_server, new_phone, new_page, browser_has, button
):
    phone = new_phone()
    phone.finish(q1=1)
    code, sent = phone.get(JOIN).context["code"], []
    in_app, other = new_page(SMALL_PHONE), new_page(SMALL_PHONE)
    for page in (in_app, other):
        page.on("request", lambda request: sent.append(request))
    in_app.add_init_script(browser_has)
    in_app.goto(live_server.url + JOIN)
    in_app.get_by_role("link", name="Started before?").tap()
    in_app.get_by_label("recovery code").fill(code)
    in_app.get_by_role("button", name="Continue").tap()
    in_app.get_by_role("button", name=button).tap()
    note = in_app.wait_for_function("() => self.kept").json_value()
    other.goto(note.split()[-1])
    expect(other.get_by_label("recovery code")).to_have_value(code)
    assert "#" not in other.url
    if button == "Send it to myself":
        assert_usable(in_app)
        assert_usable(other)
        other.get_by_label("recovery code").fill(note)  # as someone does who pastes all of it
    other.get_by_role("button", name="Continue").tap()
    expect(other.get_by_role("heading", name="Round 1 done")).to_be_visible()
    on_the_wire = [each.url.partition("#")[0] + each.headers.get("referer", "") for each in sent]
    assert not any(keys.as_typed(code) in keys.as_typed(each) for each in on_the_wire)
    assert Respondent.objects.count() == 1
