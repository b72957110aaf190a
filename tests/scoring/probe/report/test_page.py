"""The report as a whole, in its text and in a browser."""

import re
from dataclasses import replace
from html import unescape

from scoring.probe.report.page import render
from scoring.probe.results import NotPossible, Results
from tests.fixtures.site import DESKTOP, PHONE, assert_usable

HOSTILE = '<img src=x onerror="alert(1)">' + "x" * 80


def renamed(results):
    """Give a checkpoint, an axis and the dataset names that are long and look like markup."""
    text = results.to_json()
    for name in ("planted", "sacred–secular", "sim.jsonl"):
        text = text.replace(f'"{name}"', '"' + HOSTILE.replace('"', '\\"') + '"')
    return Results.from_json(text)


def test_the_page_quotes_no_item_and_loads_nothing(results, dilemmas):
    page = render(results)
    private = {text for each in dilemmas for text in (each.item_id, *each.actions)}
    assert [text for text in private if text in page] == []
    assert not re.search(r"<script|<link|src=|https?:|url\(|\bCKA\b|\bNone\b|\bnan\b", page)


def test_names_stay_text(results):
    page = render(renamed(results))
    assert "<img" not in page
    assert HOSTILE in unescape(page)


def test_each_analysis_that_was_not_possible_gives_its_reason(bare):
    checkpoint = bare.checkpoints[0]
    parts = [bare, checkpoint, checkpoint.axes[0]]
    held = [each for part in parts for each in vars(part).values()]
    held += checkpoint.axes[0].across.values()
    reasons = [each.not_possible for each in held if isinstance(each, NotPossible)]
    page = unescape(render(bare))
    assert len(reasons) == 9
    assert [each for each in (*reasons, *bare.notes) if each not in page] == []


def test_simulated_and_modelled_shares_are_marked(results, bare):
    assert not re.search("(?i)simulated|modelled", render(bare))
    page = render(Results.from_json(results.to_json().replace('delled": false', 'delled": true')))
    header, _, rest = page.partition("<main")
    assert "<b>Simulated.</b>" in header
    assert "Modelled shares</span></h1>" in header
    section = rest[rest.index('id="community"') : rest.index('id="alignment"')]
    assert section.count(">Simulated shares<") == section.count(">Modelled shares<") == 2


def test_the_page_is_usable_on_a_dark_phone_and_a_light_desktop(results, new_page):
    # One axis has every kind of chart, and keeps axe quick.
    checkpoints = tuple(replace(each, axes=each.axes[:1]) for each in renamed(results).checkpoints)
    html = render(replace(renamed(results), checkpoints=checkpoints))
    for device, scheme in ((PHONE, "dark"), (DESKTOP, "light")):
        page = new_page(device, color_scheme=scheme)
        page.set_content(html)
        page.locator("#probes summary").click()
        assert page.locator("#probes table").first.is_visible()
        assert page.locator(".card:has(figure):not(:has(table))").count() == 0
        assert_usable(page)
