"""What a respondent does in a real browser, and what is then stored."""

from playwright.sync_api import expect

from surveys.models import Answer

SETTLED_MS = 380


def agree(page, check=lambda page: None, words=("Let’s start", "I agree")):
    """Go from the welcome to the screener. Each page on the way goes to `check`."""
    for role, name in zip(("link", "button"), words, strict=True):
        check(page)
        with page.expect_navigation():
            page.get_by_role(role, name=name).click()


def pass_steps(page, *labels):
    """Choose these labels on a page of steps and send it, by keyboard, which needs no waiting."""
    for label in labels:
        for choice in page.get_by_label(label, exact=True).all():
            choice.dispatch_event("click")
    button = page.locator("[data-next]")
    with page.expect_navigation():
        for _ in range(page.locator(".stepped .step").count() or 1):
            button.evaluate("button => button.form.classList.remove('settling')")
            button.press("Enter", no_wait_after=True)


def join(page, check=lambda page: None, age="Under 40"):
    """Go from the welcome to the first block. Each page on the way goes to `check`."""
    agree(page, check)
    for label in ("Yes", age):
        check(page)
        pass_steps(page, label)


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


def packed(page):
    """Wait until the phone has the pages with which it goes on with no signal."""
    page.wait_for_selector("html[data-packed]", state="attached")


def stored_on(page):
    """Everything in the browser's storage and caches as text, less the site's static files."""
    return page.evaluate(
        """async () => {
            const found = [localStorage, sessionStorage].flatMap(Object.entries).flat();
            found.push(...(await indexedDB.databases()).map(({ name }) => name));
            for (const name of await caches.keys()) {
                const cache = await caches.open(name);
                found.push(name);
                for (const { url } of await cache.keys())
                    if (!url.includes("/static/"))
                        found.push(url, await (await cache.match(url)).text());
            }
            return found.join("\\n");
        }"""
    )
