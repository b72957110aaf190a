"""Time every route: each page, each form on those pages, and each operation of the API."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qs, urlencode, urljoin, urlsplit
from uuid import uuid4

import lxml.html
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import transaction
from django.test import Client
from django.urls import Resolver404, get_resolver, resolve, reverse

from benchmarks.scale import pages
from benchmarks.waits import timed
from benchmarks.waits.census import Wait, entries
from benchmarks.waits.census.entries import WORDS
from governance.grants import permission
from studies.accounts import tokens
from studies.models import Study, User

API, PUBLIC = "/api/", "/benchmarks/"
# A respondent's requests follow from one another, and the rows `answers` time them in that order.
RESPONDENTS = "/join/"
# A rollback cannot bring back the session, and these two would call another server.
NEVER_SENT = ("/sign-out/", "/endpoints/<int:endpoint_id>/try/", "/endpoints/new/")
BULK_PAGES = (
    "items/export/?scope=all",
    *(f"items/{name}/?scope=all&kind=dilemma" for name in ("reject", "move", "assign", "reopen")),
)
MOST_TRIED, MOST_VARIANTS = 8, 4
BUTTONS = ".//button[not(@type='button')] | //button[@form=$id]"
URL_ENCODED = "application/x-www-form-urlencoded"
REFUSED = 422  # Stands for a form that came back with errors.
NO_PAGE = "it shows no page"
# A script says that the work is under way, beside a form or link that has one of these.
NOTICED = "@data-long or @data-download or (@data-once and .//*[@data-sent])"
NOTICE = "a notice on its page"


class Form(NamedTuple):
    address: str
    fields: list[tuple[str, Any]]


class Walk:
    """Open each route as someone with all roles, and keep the links and forms that are seen."""

    def __init__(self, study: Study, user: User) -> None:
        # A kept study may be older than a script that a page now names.
        call_command("collectstatic", verbosity=0, interactive=False)
        logging.getLogger("django.request").setLevel(logging.ERROR)
        User.objects.filter(pk=user.pk).update(is_superuser=True)
        self.study, self.staff = study, pages.signed_in(user)
        self.stranger = Client(headers={"host": "localhost"})
        grant, release = study.grants.earliest("pk"), study.releases.latest("pk")
        self.holder = pages.signed_in(grant.holder)
        self.script, self.holders_script = _script(user), _script(grant.holder)
        for client in (self.staff, self.stranger, self.holder, self.script, self.holders_script):
            client.raise_request_exception = False
        everything = pages.routes(get_resolver(settings.CIVIQ_API_URLCONF).url_patterns)
        self.routes = [route for route in dict.fromkeys(everything) if "^" not in route]
        self.rows = pages.rows_of(study)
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
        self.noticed: set[str] = set()
        self.others: dict[str, list[Client]] = defaultdict(list)
        self.opened: set[str] = set()
        for page, query in pages.queries_of(study).items():
            self._note_link(study.get_absolute_url() + page + query)
        for query in ("search/?q=should+people", "search/suggestions/?q=sho"):
            self._note_link(study.get_absolute_url() + query)

    def open_doors(self) -> None:
        """Reach what no link leads to: bulk actions, and the large release's controlled files."""
        for query in BULK_PAGES:
            self._note_link(self.study.get_absolute_url() + query)
        holds = permission.holds(grants := list(self.study.grants.order_by("pk")))
        grant = next(each for each in grants if not holds[each.pk])
        grant.releases.add(release := self.study.releases.latest("pk"))
        for kind, client in (("public page", pages.signed_in), ("API", _script)):
            self.others[kind].append(client(grant.holder))
        uploads = reverse("upload-replies", args=[self.study.slug, release.version])
        self._note_page(uploads, self.others["public page"][0].get(uploads))
        self.others["public page"].append(self.staff)
        self.rows["uploads number"] = self.rows["scoring number"][-1:]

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

    def buttons(self, folder: Path) -> list[Wait]:
        """Send the forms that `entries` fills in, and then those that `pages` saw."""
        sent: dict[str, Wait] = {}
        for path, fields in entries.for_study(self.study, folder).items():
            address = self.study.get_absolute_url() + path
            self._press(route := _route_of(address), [Form(address, [*fields.items()])], sent)
            if f"POST {route}" not in sent:
                sent[route] = Wait("form", address, note="its input was refused", is_fault=True)
        for route, forms in list(self.forms.items()):
            self._press(route, forms, sent)
        return list(sent.values())

    def _press(self, route: str, forms: list[Form], sent: dict[str, Wait]) -> None:
        for form in forms[:MOST_TRIED]:
            if (key := f"POST {route}") in sent or route in NEVER_SENT:
                return
            with _rolled_back():
                timing = timed(_sender(self.staff, form))
                self.statuses[key] = status = (response := timing.result).status_code
                is_refused = not response.streaming and b"errorlist" in response.content
                if is_refused:
                    self.statuses[key] = REFUSED
                elif status < 400:
                    note = "" if status == 302 or response.streaming else "it answered with a page"
                    shows = NOTICE * (route in self.noticed)
                    sent[key] = Wait("form", f"POST {_short(route)}", *timing[:2], shows, note)
                if status == 302 and response.url.startswith("/"):
                    self._follow(response.url, sent)

    def _follow(self, address: str, sent: dict[str, Wait]) -> None:
        """Try what a change brings up, such as Undo, which works only until it is rolled back."""
        known = {route: len(forms) for route, forms in self.forms.items()}
        self._note_page(address, self.staff.get(address))
        for route, forms in list(self.forms.items()):
            new = forms[known.get(route, 0) :]
            if new and route.endswith("/undo/"):
                above = new[0].address.removesuffix("undo/")
                with suppress(Resolver404):  # A bulk action has a page of its own there.
                    if (page := _route_of(above)) not in self.opened and (
                        wait := self._open(page, above)
                    ):
                        sent[f"GET {page}"] = wait
            if route not in known or route.endswith("/undo/"):
                self._press(route, new, sent)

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
                    notes = {None: "no page showed its form", REFUSED: "its form needs more input"}
                    note = notes.get(status, f"it gave status {status}")
                    yield Wait(_kind(route), name, note=note, is_fault=(status or 0) >= 500)

    def _open(self, route: str, address: str) -> Wait | None:
        """Time a request twice, since the first also pays for templates and for empty caches."""
        clients = {
            "API": [self.script, self.holders_script],
            "public page": [self.stranger, self.holder],
            "page": [self.staff, self.holder] if route.startswith("/account/") else [self.staff],
        }
        for client in clients[_kind(route)] + self.others[_kind(route)]:
            first = timed(partial(_read, client, address))
            if (response := first.result).status_code == 200:
                break
        status = response.status_code
        self.statuses[f"GET {route}"] = max(status, self.statuses.get(f"GET {route}", 0))
        if status < 400:
            self.opened.add(route)
        if status == 204 or (status == 302 and "sign-in" not in response.url):
            return Wait(_kind(route), f"GET {_short(route)}", *first[:2], note=NO_PAGE)
        if status != 200:
            return None
        again = timed(partial(_read, client, address))
        self._note_page(address, response)
        notes = [f"`?{query}`"] if (query := urlsplit(address).query[:40]) else []
        if client in self.others[_kind(route)] and response.streaming:
            # A holder's files are made only once, and somebody waits for that.
            again = max(first, again, key=lambda timing: timing.cpu)
        notes += [f"{first.cpu:.1f} s of CPU at first"] * (first.cpu > again.cpu + 0.5)
        shows = NOTICE * (route in self.noticed)
        return Wait(_kind(route), f"GET {_short(route)}", *again[:2], shows, ", ".join(notes))

    def _note_page(self, address: str, response: Any) -> None:
        if response.streaming or b"<html" not in response.content[:200]:
            return
        page = lxml.html.fromstring(response.text)
        for link in page.xpath("//a/@href"):
            self._note_link(urljoin(address, link))
        for element in page.xpath(f"//*[{NOTICED}]"):
            target = element.get("href") or element.get("action") or ""
            self.noticed.add(_route_of(urljoin(address, target)))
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
        version = self.rows["releases version"][0]
        findings = f"{API}v1/studies/{self.study.slug}/releases/{version}/findings/"
        candidates = self.script.get(f"{findings}candidates/").json()
        return {
            "after": self.script.get(findings).json()["last"],
            "findings": [{"key": each["key"]} for each in candidates["candidates"][:3]],
            "nonce": uuid4().hex,
            "revision": item.revision.number,
            "kind": "value",
            "decision": "reject",
            "approves": True,
            "run": self.rows["weighting-runs number"][0],
            "release": version,
            "checksum": self.study.releases.latest("pk").digest,
        }


def publishing(study: Study, user: User) -> Wait:
    """Publish the proposed release from its page. It writes files, so it is not rolled back."""
    release, client = study.releases.latest("pk"), pages.signed_in(user)
    address = f"{release.get_absolute_url()}publish/"
    page = lxml.html.fromstring(client.get(release.get_absolute_url()).text)
    shows = NOTICE * bool(page.xpath(f"//form[@action=$to][{NOTICED}]", to=address))
    (form,) = page.xpath("//form[@action=$to]", to=address)
    timing = timed(_sender(client, Form(address, form.form_values())))
    if not study.releases.get(pk=release.pk).is_published:
        raise RuntimeError("The census's release was not published.")
    return Wait("form", f"POST {_short(_route_of(address))}", *timing[:2], shows)


def _script(user: User) -> Client:
    secret = tokens.create(name=uuid4().hex, has_second_factor=True, by=user)
    return Client(headers={"host": "localhost", "authorization": f"Bearer {secret}"})


def _sender(client: Client, form: Form) -> Callable[[], Any]:
    files = {
        name: SimpleUploadedFile(value.name, value.read_bytes())
        for name, value in form.fields
        if isinstance(value, Path)
    }
    if files:
        return partial(client.post, form.address, dict(form.fields) | files)
    return partial(client.post, form.address, urlencode(form.fields, doseq=True), URL_ENCODED)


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
