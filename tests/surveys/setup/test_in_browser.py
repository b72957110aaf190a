from datetime import date
from io import BytesIO

from pypdf import PdfReader

from items.translations import languages
from surveys.setup import consent, links, posters
from tests.surveys.respondent.phone_steps import join
from tests.surveys.setup.conftest import SURVEY

SHEET_MM = 180


def filler(length):
    return ("Many more words " * 20)[:length].strip()


def test_the_fullest_poster_prints_on_one_page_and_the_preview_runs(
    live_server, new_page, desk, study, link
):
    page = new_page()
    session = desk().cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
    for code in ("es", "fr"):
        languages.offer(study=study, code=code, is_offered=True, by=None)
    consent.publish(
        study=study, text="Yes?", translations={"es": "Sí", "fr": "Oui"}, seen=1, by=None
    )
    event = links.save_event(
        study=study, name=filler(100), place=filler(200), held_on=date(2030, 1, 1), by=None
    )
    full = links.add_link(wave=link.wave, terms=links.Terms(filler(100), event.pk), by=None)
    longest = posters.Words(filler(60), filler(240), filler(100))
    for count in (1, 2, 3):
        words = dict.fromkeys(study.languages, posters.Words())
        posters.reword(
            link=full, words=words | dict.fromkeys(study.languages[:count], longest), by=None
        )
        page.goto(f"{live_server.url}{SURVEY}waves/links/{full.pk}/poster/")
        code = page.locator(".qr").bounding_box()
        assert SHEET_MM * code["height"] / code["width"] > 60
        for paper in ("Letter", "A4"):
            (printed,) = PdfReader(BytesIO(page.pdf(format=paper))).pages
            assert "/join/" in printed.extract_text()
            assert "Sign out" not in printed.extract_text()

    page.goto(f"{live_server.url}{SURVEY}waves/")
    page.goto(page.get_by_role("link", name="Preview in a new tab").evaluate("link => link.href"))
    join(page)
    page.get_by_role("heading", name="Round 1").wait_for()
    page.locator(".step:visible input").first.check()
    while page.locator("#next").inner_text() == "Next":
        page.locator("#next").click()
    page.locator("#next").click()
    page.get_by_role("heading", name="Thank you").wait_for()
    assert page.evaluate("localStorage.length") == 0
    assert not study.respondents.exists()
