"""A respondent's phone with JavaScript: the requests that it makes, over real HTTP."""

import html
import random
import re
import time
from collections import defaultdict
from typing import Any, NamedTuple

import aiohttp

_STEP = re.compile(r'class="step\b.*?(?=class="step\b|</form>)', re.DOTALL)
_OPTION = re.compile(r'name="q\d+" value="\d+"> ([^<]*)')
_NUMBER = re.compile(r"Item (\d+):")
_LEVEL = re.compile(r'name="(d-[^"]+)" value="([^"]+)"')

# The wait that a person sees: the check for a signal, the form, and the block's page.
TAP_TO_BLOCK = "tap to next block"
# Nobody waits for these, since a browser fetches them in the background.
PACK = "pack (unseen)"


class Said(NamedTuple):
    item_id: str
    label: str


class Browser:
    """Its own cookies and connection. Any status but the expected one is an error."""

    def __init__(self, url: str, seed: int) -> None:
        self.rng, self.page = random.Random(seed), ""
        self.waits: dict[str, list[float]] = defaultdict(list)
        self.http = aiohttp.ClientSession(
            url,
            connector=aiohttp.TCPConnector(ssl=False),  # A local proxy signs its own certificate.
            cookie_jar=aiohttp.CookieJar(unsafe=True),
            headers={"Accept-Encoding": "gzip", "Origin": url},
        )

    async def send(self, kind: str, path: str, form: Any = None, status: int = 200) -> str:
        """Follow any redirect, as a browser does. Returns the address at which it ended."""
        text, address = await self.fetch(kind, path, form, status)
        self.page = text or self.page
        return address

    async def fetch(self, kind: str, path: str, form: Any, status: int = 200) -> tuple[str, str]:
        """Return a reply's text and its address, and leave the page as it is."""
        start = time.perf_counter()
        async with self.http.request("GET" if form is None else "POST", path, data=form) as reply:
            text = await reply.text()
        self.waits[kind].append(time.perf_counter() - start)
        if reply.status != status:
            raise RuntimeError(f"{path} gave {reply.status} instead of {status}.")
        return text, reply.url.path_qs

    def find(self, pattern: str, text: str = "") -> str:
        if (match := re.search(pattern, text or self.page)) is None:
            raise RuntimeError(f"The page lacks {pattern}: {self.page[:2000]}")
        return match[1]


class Phone(Browser):
    def __init__(self, url: str, slug: str, seed: int) -> None:
        super().__init__(url, seed)
        self.home = f"/join/{slug}/"
        self.acknowledged: list[Said] = []
        self.given: dict[str, object] = {}  # the fields of the block's answers so far
        self.kept: list[str] = []  # the marks of the rounds in its pack

    async def join(self) -> None:
        await self.open_first_block()
        await self.fetch_pack()

    async def take_block(self) -> None:
        await self.open_next_block()
        await self.fetch_pack()

    async def open_first_block(self) -> None:
        """The welcome, consent, the screener and the first strata, which end on the first block."""
        await self.send("joining", self.home)
        for path in re.findall(r'"(/static/[^"]+)"', first := self.page):
            await self.send("joining", path)
        self.page = first
        consent = self.find(r'href="[^"]*/(consent/\d+/)"')
        await self.send("joining", self.home + consent)
        await self._submit("joining", consent)
        screener = dict.fromkeys(re.findall(r'name="(s\d+)"', self.page), "yes")
        await self._submit("joining", consent, screened="1", **screener)
        levels = [(name, html.unescape(label)) for name, label in _LEVEL.findall(self.page)]
        await self._submit("joining", "about-you/", **dict(self.rng.sample(levels, len(levels))))

    def steps(self) -> list[str]:
        return _STEP.findall(self.page)

    async def answer(self, position: int, *, may_finish: bool = True) -> None:
        """One answer a request. The block's last one may also finish it. A text is skipped."""
        steps = self.steps()
        step, is_last = steps[position - 1], may_finish and position == len(steps)
        options = list(enumerate(_OPTION.findall(step), start=1))
        slot, label = self.rng.choice(options or [("skip", "")])
        form = {
            "block": self.find(r'name="block" value="([^"]+)"'),
            "quietly": 1,
            f"q{position}": slot,
            f"c{position}": "clearly" if f'name="c{position}"' in step else "",
            f"m{position}": self.rng.randint(3000, 20000),
            f"t{position}": position,
        } | ({"finish": 1} if is_last else {})
        self.given = (self.given if position > 1 else {}) | form
        await self.send("finish" if is_last else "save", f"{self.home}save/", form, 204)
        self.acknowledged.append(Said("".join(_NUMBER.findall(step)[:1]), html.unescape(label)))

    async def finish(self) -> None:
        """Finish the block in a request of its own, which repeats every answer."""
        await self.send("finish", f"{self.home}save/", self.given | {"finish": 1}, 204)

    async def see_thanks(self) -> None:
        await self.send("thanks page", self.home)

    async def open_next_block(self) -> None:
        start = time.perf_counter()
        await self._submit("next block", "blocks/")
        self.waits[TAP_TO_BLOCK].append(time.perf_counter() - start)

    async def fetch_pack(self) -> None:
        """The pages for a lost signal, which each block's page asks for."""
        if now := re.search(r'name="block" value="([^"]+)"', self.page):
            form = [("owner", self.find(r'data-owner="(\w+)"')), ("now", now[1])]
            form += [("kept", mark) for mark in self.kept]
            pack, _ = await self.fetch(PACK, f"{self.home}pack/", form)
            self.kept = re.findall(r'"mark": "(\w+)"', pack)

    def recovery_code(self) -> str:
        return self.find(r'translate="no">([0-9A-Z-]{24})<')

    async def _submit(self, kind: str, path: str, **form: str) -> None:
        token = self.find(r'name="csrfmiddlewaretoken" value="([^"]+)"')
        await self.send(kind, f"{self.home}signal/", "", 204)
        await self.send(kind, self.home + path, {"csrfmiddlewaretoken": token, **form})
