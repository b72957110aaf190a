"""What a respondent does in a real browser, and what is then stored."""

from playwright.sync_api import expect

from surveys.models import Answer

SETTLED_MS = 380


def join(page, check=lambda page: None):
    """Go from the consent page to the first block. Each page on the way goes to `check`."""
    for choice, button in ((None, "I agree"), ("Yes", "Continue"), ("Under 40", "Continue")):
        check(page)
        if choice:
            page.get_by_label(choice).tap()
        with page.expect_navigation():
            page.get_by_role("button", name=button).tap()


def answer(page, position, slot, button="Next"):
    """Tap an answer, and any comprehension question that follows, and wait to be moved on."""
    option = page.locator(f"[name=q{position}][value='{slot}']")
    option.tap()
    if (clearly := page.locator(f"[name=c{position}][value=clearly]")).is_visible():
        clearly.tap()
    expect(option).to_be_hidden()
    if button == "Finish":
        page.get_by_role("button", name=button).tap()


def finish(page, *slots, start=1):
    for position, slot in enumerate(slots, start):
        answer(page, position, slot, "Finish" if position == 4 else "Next")


def thanked(page):
    expect(page.get_by_text("Your answers are saved")).to_be_visible(timeout=20_000)


def slots():
    """The slot stored for each question; 0 for none."""
    answers = Answer.objects.order_by("position")
    return [each.order.index(each.value) + 1 if each.value else 0 for each in answers]
