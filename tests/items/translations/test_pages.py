"""The screen, the lists and the aid."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from items.translations import lookup, progress
from items.translations.models import Translation
from tests.fixtures.site import PHONE, assert_usable
from tests.fixtures.study import read_rows, value_row
from tests.items.translations import ESCALA, HERE, TEXTO, reword, translate


def submit(client, user, item, text=TEXTO, **more):
    client.force_login(user)
    options = {f"option_{number}": option for number, option in enumerate(ESCALA, start=1)}
    data = {"revision": 1, "seen": 0, "text": text} | options | more
    return client.post(f"{HERE}es/{item.pk}/", data, follow=True)


def test_a_stale_save_keeps_both_texts_and_can_then_be_made(client, staff, items):
    for _ in range(2):
        submit(client, staff.editor, items[0])
    refused = submit(client, staff.editor2, items[0], "<i>Mi</i> texto").text
    assert "editor saved another translation" in refused
    assert "&lt;i&gt;Mi&lt;/i&gt; texto</textarea>" in refused
    assert TEXTO in refused
    assert 'name="seen" value="1"' in refused
    assert Translation.objects.count() == 1
    submit(client, staff.editor2, items[0], "Mi texto", seen=1)
    assert progress.latest(items[0].revision, "es").text == "Mi texto"


def test_text_typed_for_an_outdated_original_is_kept(client, staff, items):
    reword(items[0], text="Open the harbour.", options=("No", "Yes"))
    refused = submit(client, staff.editor, items[0]).text
    for kept in ("original was reworded", "Open the harbour.", TEXTO, *ESCALA):
        assert kept in refused
    assert not Translation.objects.exists()


def test_approving_with_a_change_approves_nothing(client, staff, items):
    translate(items[0], staff.editor, "Dos\nlíneas")
    submit(client, staff.editor2, items[0], "Otras\r\nlíneas", seen=1, approve="")
    assert lookup.approved([items[0].current_revision_id], "es") == {}
    submit(client, staff.editor, items[0], "Otras\r\nlíneas", seen=2, approve="")
    assert progress.latest(items[0].revision, "es").is_approved


def test_a_reader_cannot_save(client, staff, items):
    assert submit(client, staff.researcher, items[0]).status_code == 403


def test_the_next_to_approve_is_never_ones_own_and_skipping_goes_round(study, staff, items):
    translate(items[0], staff.editor2)
    translate(items[1], staff.editor)

    def following(editor, after):
        return progress.next_item(study, "es", state="waiting", editor=editor, after=after.pk)

    assert following(staff.editor, items[0]) is None
    assert following(staff.expert, items[0]) == items[1].pk
    assert following(staff.expert, items[1]) == items[0].pk


def test_the_aid_shows_a_translation_and_says_when_it_is_outdated(client, staff, items):
    translate(items[0], staff.editor)
    client.force_login(staff.editor)
    page = client.get(items[0].get_absolute_url()).text
    assert TEXTO in page
    assert "Outdated" not in page
    reword(items[0], text="Open the harbour.")
    assert "Outdated" in client.get(items[0].get_absolute_url()).text


@pytest.mark.parametrize("path", ["", "es/", "es/?state=waiting", "es/next/?state=missing"])
def test_queries_do_not_grow_with_the_items(client, staff, items, add_items, path):
    def queries():
        with CaptureQueriesContext(connection) as made:
            assert client.get(HERE + path, follow=True).status_code == 200
        return len(made)

    client.force_login(staff.editor)
    translate(items[0], staff.editor2)
    few = queries()
    for item in add_items(*(value_row(f"M{n}") for n in range(5)), approved=True):
        translate(item, staff.editor2)
    assert queries() == few


def test_two_editors_translate_and_approve_by_keyboard(staff, items, open_as):
    def finish(page, *texts):
        page.wait_for_function("() => document.activeElement.id == 'text'")
        for text in texts:
            page.keyboard.insert_text(text)
            page.keyboard.press("Tab")
        with page.expect_navigation():
            page.keyboard.press("Enter")

    writer = open_as(staff.editor, f"{HERE}es/next/?state=missing")
    assert_usable(writer)
    finish(writer, TEXTO, *ESCALA)
    finish(writer, "Las redes cuestan demasiado.")
    assert writer.get_by_role("heading", level=1).inner_text() == "K1 in Spanish"

    reader = open_as(staff.editor2, f"{HERE}es/next/?state=waiting")
    finish(reader, "")
    finish(reader, "")
    assert "nothing else for you to approve" in reader.locator("main").inner_text()
    approved = lookup.approved([item.current_revision_id for item in items], "es")
    assert [tuple(each.options) for each in approved.values()] == [ESCALA, ESCALA]

    phone = open_as(staff.editor, f"{HERE}ar/{items[2].pk}/", PHONE)
    assert phone.locator("#text").evaluate("field => getComputedStyle(field).direction") == "rtl"
    assert_usable(phone)


def test_an_export_says_that_it_is_under_way_and_how_it_ended(open_as, staff, items, settings):
    page, held = open_as(staff.lead, f"{HERE}es/", PHONE), []
    page.route("**/export/", lambda route: held.append(route))
    page.get_by_text("Work with an outside translator").click()
    button, status = (
        page.get_by_role("button", name="Export as CSV"),
        page.locator("[data-download]"),
    )

    def press():
        with page.expect_request("**/export/"):
            button.dblclick()
        status.get_by_text("Making the file…").wait_for()
        assert len(held) == 1
        return held.pop()

    press().abort()
    status.get_by_text("The server did not answer").wait_for()
    with page.expect_download() as download:
        press().continue_()
    assert download.value.suggested_filename == "harbour-es.csv"
    assert len(read_rows(download.value.path())) == len(items)
    status.get_by_text("The file is ready").wait_for()
    assert_usable(page)

    page.unroute("**/export/")
    page.context.clear_cookies(name=settings.SESSION_COOKIE_NAME)
    button.click()
    page.wait_for_url("**/sign-in/**")


def test_a_slow_import_says_that_it_is_under_way(open_as, staff, items):
    page = open_as(staff.editor, f"{HERE}es/")
    # The browser stays on a page that gets this status, as it does while it waits.
    page.route("**/import/", lambda route: route.fulfill(status=204))
    page.get_by_text("Work with an outside translator").click()
    file = {"name": "es.csv", "mimeType": "text/csv", "buffer": b"item_id"}
    page.get_by_label("Translated table").set_input_files(file)
    page.get_by_role("button", name="Import").click(no_wait_after=True)
    assert page.get_by_text("Keep this page open").get_attribute("role") == "status"
