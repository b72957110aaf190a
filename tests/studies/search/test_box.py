from playwright.sync_api import expect

from tests.fixtures.site import PHONE, assert_usable
from tests.fixtures.study import value_row

HOME = "/studies/harbour/"


def box_of(page):
    return page.get_by_role("combobox", name="Find anything")


def test_the_box_works_by_keyboard_without_deciding_a_review(study, staff, add_items, open_as):
    first, second = add_items(
        value_row("V1", "Fares are too dear."), value_row("V2", "Fares are fair.")
    )
    page = open_as(staff.editor, f"{HOME}review/")
    box, options = box_of(page), page.get_by_role("option").filter(has_text="Fares")
    page.keyboard.press("/")
    page.keyboard.type("fares are")
    expect(options).to_have_count(2)
    expect(box).to_have_value("fares are")
    expect(box).to_have_attribute("aria-expanded", "true")
    assert_usable(page)
    page.keyboard.press("Escape")
    expect(options).to_have_count(0)
    assert page.evaluate("document.querySelector('main').contains(document.activeElement)")

    page.keyboard.press("Control+k")
    expect(options).to_have_count(2)
    page.keyboard.press("ArrowDown")
    expect(box).to_have_attribute("aria-activedescendant", options.nth(1).get_attribute("id"))
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert page.url.endswith(second.get_absolute_url())
    assert set(study.items.values_list("status", flat=True)) == {"draft"}

    page.goto(page.url.replace(second.get_absolute_url(), f"{HOME}items/"))
    page.get_by_role("searchbox").press_sequentially("2/3")
    expect(page.get_by_role("searchbox")).to_have_value("2/3")

    # Enter comes before the answer to the last letters, and must not open the earlier best hit.
    page.keyboard.press("Control+k")
    page.keyboard.type("fares fair")
    expect(options).to_have_count(1)
    box.fill("fares dear")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert page.url.endswith(first.get_absolute_url())

    page.context.clear_cookies()
    box.fill("fares")
    expect(page.locator(".finder-note")).to_contain_text("You are signed out")


def test_the_box_works_on_a_phone_and_without_a_script(staff, open_as):
    page = open_as(staff.lead, f"{HOME}search/?q=invite", PHONE)
    assert_usable(page)
    page.get_by_role("button", name="Menu").tap()
    box_of(page).fill("QR")
    page.get_by_role("option", name="Waves and links").tap()
    page.wait_for_url("**/survey/waves/")

    page = open_as(staff.lead, f"{HOME}items/", {"java_script_enabled": False})
    page.get_by_label("Find anything").fill("invite")
    page.keyboard.press("Enter")
    page.get_by_role("region", name="Pages").get_by_role("link", name="Staff").click()
    page.wait_for_url("**/staff/")
