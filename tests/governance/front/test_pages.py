"""The front page, the community report, and the way to them from the survey."""

import re
from html import escape, unescape

from django.test import Client

from governance.findings import approved, services
from governance.findings.drafts import Entry
from governance.releases import decisions
from governance.releases.models import Release
from studies.qr import qr_code
from surveys.models import Wave
from surveys.setup import waves
from tests.fixtures.site import assert_usable
from tests.fixtures.study import JOIN
from tests.governance.applicants import PUBLIC
from tests.governance.fixtures import lines, propose_last_run

REPORT = f"{PUBLIC}releases/1/report/"
SMALL_PHONE = {"viewport": {"width": 390, "height": 664}, "is_mobile": True}


def preview(page):
    found = re.findall(r'<meta property="og:(\w+)" content="([^"]*)">', page)
    return {name: unescape(content) for name, content in found}


def claims(page):
    return [unescape(each) for each in re.findall(r'class="claim"[^>]*>([^<]*)<', page)]


def close(study, staff):
    waves.set_state(wave=study.waves.get(), state=Wave.State.CLOSED, by=staff.lead)


def test_both_pages_tell_the_approved_findings_and_quote_no_controlled_item(client, release):
    sentences = [each.sentence for each in approved.shown(release, "en")]
    controlled = [each["text"] for each in lines(release) if each["item_id"] not in release.sample]
    assert len(sentences) >= 3
    assert controlled
    for address in (PUBLIC, REPORT):
        page = client.get(address).text
        assert claims(page)[: len(sentences)] == sentences
        assert "About 120 people took part in" in page
        assert f"Give or take {release.card['contents']['median_bound']} points" in page
        assert "Few people out at sea took part." in page
        assert not [text for text in controlled if text in page]
        assert "simulated" not in page.lower()


def test_a_preview_carries_the_margin_and_the_mark_of_simulation(client, release):
    Release.objects.update(card=release.card | {"simulated": True})
    first = approved.shown(release, "en")[0]
    shared = preview(client.get(PUBLIC, {"ticket": "private"}).text)
    assert shared["title"] == "Adults in Harbour Town: what the community said"
    assert shared["url"] == f"http://testserver{PUBLIC}"
    assert shared["description"].startswith("These answers are simulated")
    assert shared["description"].endswith(f"{first.sentence} {first.figure}")
    report = client.get(REPORT).text
    assert all("imulated" in sheet for sheet in report.split('class="sheet"')[1:])


def test_the_staffs_words_stay_text_and_stand_beside_the_figure(client, release, staff):
    finding, words = approved.shown(release, "en")[0].finding, 'Views "differ" <b>here</b>'
    entries = [Entry(finding.key, {"en": words})]
    selection = services.choose(release=release, entries=entries, by=staff.researcher)
    assert "differ&quot;" not in client.get(PUBLIC).text
    services.approve(selection=selection, by=staff.governance)
    page = client.get(PUBLIC).text
    assert claims(page) == [words]
    assert words in preview(page)["description"]
    assert "<b>here" not in page
    body = page.partition("<main")[2]
    assert escape(approved.shown(release, "en")[0].figure) in body
    assert finding.record["text"] in body


def test_without_findings_it_claims_nothing_and_skips_what_was_taken_down(client, release, staff):
    release.selections.all().delete()
    page = client.get(PUBLIC).text
    assert "has published no findings" in page
    assert claims(page)
    assert set(claims(page)) <= {f"“{each['text']}”" for each in lines(release, "sample.jsonl")}
    assert "%" not in preview(page)["description"]

    text = claims(page)[0].strip("“”")
    first = next(f for f in approved.supported(release).values() if f.record["text"] == text)
    selection = services.choose(release=release, entries=[Entry(first.key)], by=staff.researcher)
    services.approve(selection=selection, by=staff.governance)
    services.take_down(selection=selection, reason="It hurts.", by=staff.governance)
    for address in (PUBLIC, REPORT):
        assert text not in client.get(address).text


def test_withdrawals_fall_back_to_what_stands_and_then_say_why(client, release, study, staff):
    second = propose_last_run(study, staff)
    assert client.get(f"{PUBLIC}releases/2/report/").status_code == 404
    decisions.publish(release=second, by=staff.governance)
    assert "There are newer results" in client.get(REPORT).text

    decisions.withdraw(release=second, reason="A wrong weight.", by=staff.governance)
    page = client.get(PUBLIC).text
    assert "Release 2 was withdrawn" in page
    assert claims(page)
    decisions.withdraw(release=release, reason="A wrong <item>.", by=staff.governance)
    page = client.get(PUBLIC).text
    assert "The results were withdrawn" in page
    assert not claims(page)
    gone = client.get(REPORT)
    assert gone.status_code == 410
    assert "A wrong &lt;item&gt;." in gone.text
    close(study, staff)
    assert PUBLIC not in client.get(JOIN).text


def test_the_reports_code_leads_to_the_site_in_its_language(client, release, study, settings):
    settings.CIVIQ_URL = "https://harbour.example"
    study.other_languages = ["es"]
    study.save()
    page = client.get(REPORT, {"lang": "es"}).text
    address = f"https://harbour.example{PUBLIC}?lang=es"
    assert qr_code(address, label=f"Código QR de {address}") in page
    assert "Quién controla los datos" in page
    assert "Credit scoring" in page


def test_only_those_with_nothing_left_to_answer_are_led_to_the_results(
    release, study, staff, new_phone
):
    link = f'href="{PUBLIC}" rel="noreferrer"'
    phone = new_phone(age="Under 40")
    phone.finish()
    for browser in (phone, Client()):
        assert PUBLIC not in browser.get(JOIN).text
    phone.another_block()
    phone.finish()
    assert link in phone.get(JOIN).text
    close(study, staff)
    for browser in (phone, Client()):
        assert link in browser.get(JOIN).text
    # A browser sends the cookie with a person's secret only to the survey's own pages.
    assert phone.cookies[f"civiq_{study.pk}"]["path"] == "/join/"


def test_a_shared_device_shows_a_code_and_no_link(client, release, study, staff, link):
    type(link).objects.update(is_shared=True)
    close(study, staff)
    page, address = client.get(JOIN).text, f"http://testserver{PUBLIC}"
    assert qr_code(address, label=address) in page
    assert f'href="{PUBLIC}' not in page


def test_a_finding_fits_a_phones_first_screen_and_the_report_a_few_pages(
    release, live_server, new_page
):
    page = new_page(SMALL_PHONE)
    page.goto(live_server.url + PUBLIC)
    chart = page.locator(".story figure").first.bounding_box()
    assert chart["y"] + chart["height"] <= 664
    page.get_by_role("link", name="Open the report").click()
    page.wait_for_load_state()
    assert_usable(page)
    for paper in ("A4", "Letter"):
        assert 2 <= len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) <= 4
