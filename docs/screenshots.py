"""Make the images in docs/images, from an empty site and a fresh demo.

    uv run python docs/screenshots.py
    uv run python docs/screenshots.py --probe FOLDER/probe.json

It needs Chromium on the PATH, and leaves any site of yours alone. The probe's image needs models,
so only the second form makes it, from the run that docs/guides/probe.md describes.
"""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

from PIL import Image
from playwright.sync_api import Browser, Page, ViewportSize, sync_playwright

from scoring.probe.report.page import render
from scoring.probe.results import Results

IMAGES = Path(__file__).parent / "images"
DESKTOP = ViewportSize(width=1280, height=900)
TABLET = ViewportSize(width=1000, height=900)
PHONE = ViewportSize(width=390, height=900)
FRAME, FRAME_COLOUR, COLOURS = 12, "#dcd8cd", 128
DEMO, PUBLIC = "/studies/demo/", "/benchmarks/demo/"
# Any faster, and the coins of a round would still be waiting at its end.
SECONDS_A_STEP = 1.5


@dataclass(frozen=True)
class Site:
    browser: Browser
    url: str
    output: str  # of the command that serves it

    def open(self, path: str, size: ViewportSize = DESKTOP) -> Page:
        page = self.browser.new_page(base_url=self.url, viewport=size, color_scheme="light")
        page.goto(path)
        return page

    def sign_in(self, role: str, path: str, size: ViewportSize = DESKTOP) -> Page:
        page = self.open(f"/sign-in/?next={path}", size)
        page.get_by_label("Username").fill(f"demo-{role}")
        page.get_by_label("Password").fill(re.findall(rf"demo-{role} +(\w+)", self.output)[0])
        press(page, "Sign in")
        return page


@contextmanager
def serving(browser: Browser, command: str) -> Iterator[Site]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    ours = ("CIVIQ_", "DATABASE_URL", "REDIS_URL")
    environment = {name: said for name, said in os.environ.items() if not name.startswith(ours)}
    with TemporaryDirectory() as home, (log := Path(home) / "log").open("w") as output:
        server = subprocess.Popen(
            [sys.executable, "-m", "civiq", command, "--port", str(port)],
            env=environment | {"CIVIQ_HOME": home},
            stdout=output,
            stderr=output,
        )
        try:
            while not answers(url):
                if server.poll() is not None:
                    sys.exit(log.read_text())
                time.sleep(0.5)
            yield Site(browser, url, log.read_text())
        finally:
            server.terminate()
            server.wait()


def answers(url: str) -> bool:
    try:
        urlopen(url, timeout=30).close()
    except OSError:
        return False
    return True


def press(page: Page, name: str) -> None:
    page.get_by_role("button", name=name).first.click()


def follow(page: Page, name: str) -> None:
    page.get_by_role("link", name=name).first.click()


def fill(page: Page, fields: dict[str, str]) -> None:
    for name, text in fields.items():
        page.fill(f"[name='{name}']", text)


def view(page: Page, down_to: str = "") -> Image.Image:
    """What is on the screen, or the page from its top to the end of one element."""
    page.wait_for_load_state()
    page.mouse.move(0, 0)
    page.evaluate("document.activeElement.blur(); scrollTo(0, 0)")
    if not (down_to and (box := page.locator(down_to).first.bounding_box())):
        return Image.open(BytesIO(page.screenshot()))
    # The sidebar is as high as the window, so the window takes the height of the picture.
    size = page.viewport_size
    assert size
    page.set_viewport_size({"width": size["width"], "height": int(box["y"] + box["height"]) + 14})
    picture = Image.open(BytesIO(page.screenshot()))
    page.set_viewport_size(size)
    return picture


def save(name: str, *views: Image.Image) -> None:
    """Side by side in a frame, with a palette, which makes the file a third of the size."""
    width = sum(each.width + FRAME for each in views) + FRAME
    sheet = Image.new("RGB", (width, max(each.height for each in views) + 2 * FRAME), FRAME_COLOUR)
    left = FRAME
    for each in views:
        sheet.paste(each, (left, FRAME))
        left += each.width + FRAME
    small = sheet.quantize(COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE)
    small.save(path := IMAGES / f"{name}.png", optimize=True)
    print(f"{path.name:<18}{path.stat().st_size / 1000:4.0f} kB")


def found_a_study(site: Site) -> None:
    page = site.open(re.findall(r"/set-up/\S+", site.output)[0])
    fill(page, {"username": "ada"} | dict.fromkeys(("password", "again"), "three herring boats"))
    press(page, "Create the account")
    study = {
        "name": "Vozes do Porto",
        "slug": "porto",
        "community": "Adults in Porto",
        "persona": "an adult in Porto",
        "screener": "Tem 18 anos ou mais e vive no Porto?",
    }
    fill(page, {f"blank-{name}": text for name, text in study.items()})
    page.get_by_label("Language").select_option("pt")
    save("new-study", view(page, "main .grid"))
    press(page, "Start from blank")
    for name, roles in (("ben", ["Editor", "Researcher"]), ("cam", ["Editor", "Governance"])):
        page.goto("/studies/porto/staff/")
        fill(page, {"username": name})
        for role in roles:
            page.get_by_label(role, exact=True).check()
        press(page, "Add to the study")
    follow(page, "Home")
    save("checklist", Image.open(BytesIO(page.locator("section:has(#checklist)").screenshot())))
    page.goto("/endpoints/new/")
    fill(page, {"name": "Our server", "base_url": "http://localhost:8080/v1", "model": "my-model"})
    page.get_by_role("checkbox").first.check()
    save("endpoint", view(page, "main form"))


def answer_steps(phone: Page) -> Image.Image | None:
    """Answer each step of the page with a key, and return the view of its first value item."""
    phone.locator(".stepped").wait_for()
    question, count = None, phone.locator(".step").count()
    for place in range(count):
        phone.wait_for_timeout(SECONDS_A_STEP * 1000)
        step = phone.locator(".step:visible")
        agree = step.get_by_label("Agree", exact=True)
        # A key, unlike a tap, does not move on by itself, which leaves time for the picture.
        for choice in (agree if agree.count() else step.get_by_role("radio")).all()[:1]:
            choice.press("Space")
        is_plain = "choose" not in step.inner_text() and not step.locator(".aside").count()
        if not question and agree.count() and is_plain:
            phone.wait_for_timeout(500)
            question = view(phone)
        with phone.expect_navigation() if place == count - 1 else nullcontext():
            phone.locator("[data-next]").click()
    return question


def take_the_survey(site: Site) -> tuple[Image.Image, str]:
    """Take two rounds, and return the view of a value item, and the wallet's code."""
    phone = site.open("/join/demo-fair/", PHONE)
    welcome = view(phone)
    follow(phone, "Let’s start")
    press(phone, "I agree")
    screener_strata_and_round = [answer_steps(phone) for _ in range(3)]
    press(phone, "Next round")
    answer_steps(phone)
    question = answer_steps(phone) or screener_strata_and_round[-1]
    assert question, "neither round had a value item"
    phone.wait_for_timeout(2500)  # The coin lands.
    end = view(phone)
    follow(phone, "Open my wallet")
    save("survey", welcome, question, end, view(phone))
    return question, phone.locator(".voucher .code").inner_text()


def staff_the_desk(site: Site, code: str) -> None:
    phone = site.sign_in("field", f"{DEMO}desk/", PHONE)
    posts = view(phone)
    press(phone, "Rewards desk")
    phone.get_by_label("Wallet code").fill(" ".join(code.split()))
    press(phone, "Look up")
    phone.get_by_label("Sticker pack").check()
    phone.get_by_label("I checked a photo ID").check()
    phone.get_by_label("ID number").fill("EXAMPLE 123")
    wallet = view(phone)
    press(phone, "Redeem")
    save("desk", posts, wallet, view(phone))


def review(site: Site, role: str, kind: str) -> Image.Image:
    page = site.sign_in(role, f"{DEMO}items/")
    page.goto(f"{DEMO}items/?kind={kind}&status=draft&model=demo")
    page.locator("tbody a[href*='/items/']:not([href*='?'])").first.click()
    return view(page)


def show_the_public_site(site: Site, question: Image.Image) -> None:
    front, board = site.open(PUBLIC, TABLET), site.open(f"{PUBLIC}leaderboard/", PHONE)
    save("overview", question, view(front), view(board))
    save("leaderboard", view(site.open(f"{PUBLIC}leaderboard/"), "main table.board"))


def tour_the_demo(site: Site) -> None:
    question, code = take_the_survey(site)
    staff_the_desk(site, code)
    show_the_public_site(site, question)
    save("review", review(site, "editor-2", "value"))
    save("knowledge", review(site, "expert", "knowledge"))

    page = site.sign_in("researcher", f"{DEMO}weighting/")
    page.get_by_role("link", name=re.compile(r"^Run \d")).first.click()
    save("weighting", view(page, "main section"))
    follow(page, "Read the report")
    page.get_by_label("Modelled shares of").select_option("age: 60+")
    page.get_by_label("Search").fill("HBCU")
    page.get_by_label("Order").select_option("Modelled: farthest from everyone")
    (item := page.locator("#list article").first).locator(".hatched").first.wait_for()
    save("modelled", Image.open(BytesIO(item.screenshot())))

    page = site.sign_in("governance", f"{DEMO}governance/requests/")
    page.locator("tr", has_text="Needs your vote").get_by_role("link").first.click()
    save("request", view(page))
    save("applying", view(site.sign_in("applicant", f"{PUBLIC}access/")))


def show_the_probe(browser: Browser, results: Path) -> None:
    page = browser.new_page(viewport=TABLET, color_scheme="light")
    page.set_content(render(Results.from_json(results.read_text("utf-8"))))
    top = view(page, "#probes .card")
    others = "header, section:not(#patching, #alignment), .card ~ .card"
    page.add_style_tag(content=f"{others} {{ display: none }} section {{ margin-top: 1rem }}")
    save("probe", top, view(page, "#alignment .card"))


def main() -> None:
    parser = ArgumentParser(description="Make the manual's images.")
    parser.add_argument("--probe", type=Path, help="make only probe.png, from this probe.json")
    args = parser.parse_args()
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        sys.exit("Chromium is not on the PATH; install it first.")
    with sync_playwright() as playwright:
        # Grey edges on letters need far fewer colours than coloured ones.
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-lcd-text"])
        if args.probe:
            show_the_probe(browser, args.probe)
            return
        for command, tour in (("serve", found_a_study), ("demo", tour_the_demo)):
            with serving(browser, command) as site:
                tour(site)


if __name__ == "__main__":
    main()
