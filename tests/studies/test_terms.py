"""Staff pages explain their terms from one list, in the words of the manual's glossary."""

import re
from pathlib import Path

from django.template import RequestContext, Template
from playwright.sync_api import expect

from studies import terms
from tests.fixtures.site import PHONE, assert_usable
from tests.studies.home.visits import HOME, visit

ROOT = Path(__file__).parents[2]


def test_the_glossary_has_each_term_in_the_same_words():
    plain = re.sub(r"\[([^\]]*)\]\([^)]*\)", r"\1", (ROOT / "docs/glossary.md").read_text())
    rows = re.findall(r"^\| (.*?) \| (.*) \|$", plain.replace("'", "’"), re.M)
    meanings = {name.lower(): text for names, text in rows for name in names.split(", ")}
    for term in terms.TERMS:
        assert term.meaning in meanings.get(term.name.lower(), ""), term.name


def test_templates_name_only_known_terms():
    sources = "".join(path.read_text() for path in (ROOT / "templates").rglob("*.html"))
    used = {terms.named(words).name for words in re.findall(r'\{% term "([^"]*)"', sources)}
    assert used >= {"Stratum", "Round", "Raking", "Covenant", "Release", "DIF", "Kappa", "Twin"}
    assert used >= {"Block", "Cross-group", "Codebook"}


def test_only_the_first_use_is_explained_and_text_stays_text(rf):
    template = Template('{% explained said %} {% term "stratum" %}')
    page = template.render(RequestContext(rf.get("/"), {"said": "<i>Strata</i> in a blockade"}))
    assert page.count("popovertarget") == 1
    assert page.startswith("&lt;i&gt;<button")
    assert page.endswith("&lt;/i&gt; in a blockade stratum")


def test_a_page_lists_the_terms_that_it_shows_and_no_others(staff):
    words = visit(staff.lead, f"{HOME}survey/waves/add/").text.partition("Words on this page")[2]
    assert re.findall("<dt>(.*?)</dt>", words) == ["Pilot", "Quota", "Wave"]


def test_a_term_opens_on_a_phone_without_javascript(transactional_db, staff, open_as):
    path = f"{HOME}survey/strata/"
    page = open_as(staff.lead, path, PHONE | {"java_script_enabled": False})
    meaning = page.locator("#term-stratum")
    expect(meaning).to_be_hidden()
    page.get_by_role("button", name="strata", exact=True).tap()
    expect(meaning).to_be_in_viewport(ratio=1)
    page.keyboard.press("Escape")
    expect(meaning).to_be_hidden()

    page = open_as(staff.lead, path)
    page.get_by_role("button", name="strata", exact=True).press("Enter")
    expect(page.locator("#term-stratum")).to_be_in_viewport(ratio=1)
    assert_usable(page)
