"""Time every route: each page, each form on those pages, and each operation of the API."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import parse_qs, urlencode, urljoin, urlsplit
from uuid import uuid4

import lxml.html
from django.conf import settings
from django.db import transaction
from django.test import Client
from django.urls import Resolver404, get_resolver, resolve

from benchmarks.scale import pages
from benchmarks.waits import timed
from benchmarks.waits.census import Wait
from studies.accounts import tokens
from studies.models import Study, User

API, PUBLIC = "/api/", "/benchmarks/"
# A respondent's requests follow from one another, and the rows `answers` time them in that order.
RESPONDENTS = "/join/"
# A rollback cannot bring back the session, and these two would call another server.
NEVER_SENT = ("/sign-out/", "/endpoints/<int:endpoint_id>/try/", "/endpoints/new/")
MOST_TRIED, MOST_VARIANTS = 8, 4
BUTTONS = ".//button[not(@type='button')] | //button[@form=$id]"
URL_ENCODED = "application/x-www-form-urlencoded"
NO_PAGE = "it shows no page"
WORDS = "For the census"


class Form(NamedTuple):
    address: str
    fields: list[tuple[str, str]]


class Walk:
    """Open each route as someone with all roles, and keep the links and forms that are seen."""

    def __init__(self, study: Study, user: User) -> None:
        logging.getLogger("django.request").setLevel(logging.ERROR)
        User.objects.filter(pk=user.pk).update(is_superuser=True)
        self.study, self.staff = study, pages.signed_in(user)
        self.stranger = Client(headers={"host": "localhost"})
        grant = study.grants.earliest("pk")
        self.holder = pages.signed_in(grant.holder)
        self.script, self.holders_script = _script(user), _script(grant.holder)
        for client in (self.staff, self.stranger, self.holder, self.script, self.holders_script):
            client.raise_request_exception = False
        everything = pages.routes(get_resolver(settings.CIVIQ_API_URLCONF).url_patterns)
        self.routes = [route for route in dict.fromkeys(everything) if "^" not in route]
        self.rows = pages.rows_of(study)
        release = study.releases.latest("pk")
        self.rows |= {
            "releases version": [release.version, 1],
            "leaderboard version": [release.version, 1],
            "weighting-runs number": [study.weighting_runs.latest("pk").number],
            "scoring-runs number": self.rows["scoring number"][-1:],
            "runs number": self.rows["scoring number"][-1:],
            "grant_id": [grant.pk],
            "application_id": [grant.submission.application_id],
            "request_id": [grant.submission.application_id],
            "token": [max(release.sample)],
        }
        self.links: dict[str, dict[str, None]] = defaultdict(dict)
        self.forms: dict[str, list[Form]] = defaultdict(list)
        self.statuses: dict[str, int] = {}
        for page, query in pages.queries_of(study).items():
            self._note_link(study.get_absolute_url() + page + query)
        for query in ("search/?q=should+people", "search/suggestions/?q=sho"):
            self._note_link(study.get_absolute_url() + query)

    def pages(self, start: str = "/") -> list[Wait]:
        """Time each route under `start` that shows something, as its slowest variant."""
        wanted = [r for r in self.routes if r.startswith(start) and not r.startswith(RESPONDENTS)]
        slowest: dict[str, Wait] = {}
        tried: set[str] = set()
        shown: dict[str, set[frozenset[str]]] = defaultdict(set)
        # The second pass follows the links that the first one found.
        for route in wanted * 2:
            guessed = list(pages.addresses_of(route, self.rows))
            for address in [*guessed, *self._linked(route)]:
                variant = _variant(address)
                is_known = variant in shown[route] or len(shown[route]) >= MOST_VARIANTS
                if address in tried or (is_known and address not in guessed):
                    continue
                tried.add(address)
                if wait := self._open(route, address):
                    shown[route] |= set() if wait.note == NO_PAGE else {variant}
                    slowest[route] = max(wait, slowest.get(route, wait), key=lambda w: w.cpu)
        return list(slowest.values())

    def buttons(self) -> list[Wait]:
        """Send the forms that `pages` saw, as they stand, and those that sending one brings up."""
        sent: dict[str, Wait] = {}
        for route in list(self.forms):
            self._press(route, sent)
        return list(sent.values())

    def _press(self, route: str, sent: dict[str, Wait]) -> None:
        for address, fields in self.forms[route][:MOST_TRIED]:
            if route in sent or route in NEVER_SENT:
                return
            with _rolled_back():
                timing = timed(partial(self.staff.post, address, urlencode(fields), URL_ENCODED))
                self.statuses[f"POST {route}"] = status = timing.result.status_code
                if status < 400:
                    note = "" if status == 302 else "it answered with a page"
                    sent[route] = Wait("form", f"POST {_short(route)}", *timing[:2], note=note)
                if status == 302 and (next_page := timing.result.url).startswith("/"):
                    # A button such as Undo works only until this change is rolled back.
                    known = set(self.forms)
                    self._note_page(next_page, self.staff.get(next_page))
                    for new in [each for each in self.forms if each not in known]:
                        self._press(new, sent)

    def operations(self) -> Iterator[Wait]:
        """Send each POST of the API with a body made from its schema. Each is rolled back."""
        shapes = (schema := self.script.get("/api/v1/schema/").json())["components"]["schemas"]
        known = self._fields()
        for route in (each for each in self.routes if each.startswith(API)):
            path = pages.PARAMETER.sub(r"{\1}", route)
            if not (operation := schema["paths"].get(path, {}).get("post")):
                continue
            content = operation.get("requestBody", {}).get("content", {})
            shape = content.get("application/json", {}).get("schema", {}).get("$ref", "")
            required = shapes.get(shape.rpartition("/")[2], {}).get("required", [])
            body = {name: known.get(name, WORDS) for name in required}
            send = partial(self.script.post, next(pages.addresses_of(route, self.rows)), body)
            with _rolled_back():
                timing = timed(partial(send, "application/json"))
            self.statuses[f"POST {route}"] = timing.result.status_code
            if timing.result.status_code < 300:
                yield Wait("API", f"POST {_short(route)}", *timing[:2])

    def rest(self, waits: list[Wait]) -> Iterator[Wait]:
        """List the requests that gave no timing, with the status that each got."""
        done = {wait.name for wait in waits}
        for route in self.routes:
            if route.startswith(RESPONDENTS):
                yield Wait(
                    "page", _short(route), note="the rows `answers` time the respondent’s path"
                )
                continue
            get, post = (self.statuses.get(f"{verb} {route}") for verb in ("GET", "POST"))
            left = [("GET", get)] * (get != pages.POST_ONLY)
            left += [("POST", post)] * (get == pages.POST_ONLY or post is not None)
            for verb, status in left:
                if (name := f"{verb} {_short(route)}") not in done:
                    note = f"it gave status {status}" if status else "no page showed its form"
                    yield Wait(_kind(route), name, note=note, is_fault=(status or 0) >= 500)

    def _open(self, route: str, address: str) -> Wait | None:
        """Time a request twice, since the first also pays for templates and for empty caches."""
        clients = {
            "API": [self.script, self.holders_script],
            "public page": [self.stranger, self.holder],
            "page": [self.staff, self.holder] if route.startswith("/account/") else [self.staff],
        }
        for client in clients[_kind(route)]:
            first = timed(partial(_read, client, address))
            if (response := first.result).status_code == 200:
                break
        status = response.status_code
        self.statuses[f"GET {route}"] = max(status, self.statuses.get(f"GET {route}", 0))
        if status == 204 or (status == 302 and "sign-in" not in response.url):
            return Wait(_kind(route), f"GET {_short(route)}", *first[:2], note=NO_PAGE)
        if status != 200:
            return None
        again = timed(partial(_read, client, address))
        self._note_page(address, response)
        notes = [f"`?{query}`"] if (query := urlsplit(address).query[:40]) else []
        notes += [f"{first.cpu:.1f} s of CPU at first"] * (first.cpu > again.cpu + 0.5)
        shows = "a download" if response.streaming else ""
        return Wait(_kind(route), f"GET {_short(route)}", *again[:2], shows, ", ".join(notes))

    def _note_page(self, address: str, response: Any) -> None:
        if response.streaming or b"<html" not in response.content[:200]:
            return
        page = lxml.html.fromstring(response.text)
        for link in page.xpath("//a/@href"):
            self._note_link(urljoin(address, link))
        for form in page.xpath("//form[@method='post']"):
            fields = dict.fromkeys(form.xpath(".//textarea[@required]/@name"), WORDS)
            fields |= dict.fromkeys(form.xpath(".//input[@required][@type='text']/@name"), WORDS)
            said = [(name, value or fields.get(name, "")) for name, value in form.form_values()]
            for button in form.xpath(BUTTONS, id=form.get("id", "")):
                action = urljoin(address, button.get("formaction") or form.action or "")
                own = [(button.get("name"), button.get("value", ""))] if button.get("name") else []
                with suppress(Resolver404):
                    self.forms[_route_of(action)].append(Form(action, said + own))

    def _note_link(self, address: str) -> None:
        if address.startswith("/"):
            with suppress(Resolver404):
                self.links[_route_of(address)][address.partition("#")[0]] = None

    def _linked(self, route: str) -> list[str]:
        by_variant = defaultdict(list)
        for address in self.links[route]:
            by_variant[_variant(address)].append(address)
        return [address for alike in by_variant.values() for address in alike[:MOST_TRIED]]

    def _fields(self) -> dict[str, Any]:
        item = self.study.items.get(pk=self.rows["item_id"][0])
        return {
            "nonce": uuid4().hex,
            "revision": item.revision.number,
            "kind": "value",
            "decision": "reject",
            "approves": True,
            "run": self.rows["weighting-runs number"][0],
            "release": self.rows["releases version"][0],
            "checksum": self.study.releases.latest("pk").digest,
        }


def _script(user: User) -> Client:
    secret = tokens.create(name=uuid4().hex, has_second_factor=True, by=user)
    return Client(headers={"host": "localhost", "authorization": f"Bearer {secret}"})


def _read(client: Client, address: str) -> Any:
    response = client.get(address)
    for _ in response:
        pass
    return response


@contextmanager
def _rolled_back() -> Iterator[None]:
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def _route_of(address: str) -> str:
    return "/" + resolve(urlsplit(address).path).route


def _variant(address: str) -> frozenset[str]:
    return frozenset(parse_qs(urlsplit(address).query))


def _kind(route: str) -> str:
    return "API" if route.startswith(API) else "public page" if route.startswith(PUBLIC) else "page"


def _short(route: str) -> str:
    return pages.PARAMETER.sub(r"{\1}", route)
