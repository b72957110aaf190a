"""Follow a site's robots.txt, as RFC 9309 defines it, for the pages that no person listed.

The standard library's reader knows no wildcards and takes the first rule that matches, not the
longest, so it would fetch pages that a site forbids.
"""

import math
import time
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import unquote

from urllib3.util import Url

from items.sources import limits
from items.sources.fetch import SAVE_IT, Unavailable, download
from items.sources.host_delays import Busy, pause_for
from tabular.errors import InputError

AGENT = "civiq"


class Closed(Unavailable):
    """Report that robots.txt forbids a page."""


@dataclass(frozen=True)
class Rules:
    paths: tuple[tuple[str, bool], ...] = ()  # each pattern, and whether it allows
    pause: float = 0.0
    sitemaps: tuple[str, ...] = ()

    @classmethod
    def parse(cls, text: str) -> "Rules":
        """Return the rules for civiq by name or, if there are none, those for everyone."""
        groups: dict[str, list[tuple[str, str]]] = {}
        agents: set[str] = set()
        sitemaps, has_rules = [], False
        for line in text.splitlines():
            name, _, value = (part.strip() for part in line.partition("#")[0].partition(":"))
            match name.lower():
                case "sitemap":
                    sitemaps.append(value)
                case "user-agent":
                    agent = value.lower().partition("/")[0]
                    agents = (set() if has_rules else agents) | ({agent} & {AGENT, "*"})
                    groups.setdefault(agent, [])
                    has_rules = False
                case "allow" | "disallow" | "crawl-delay":
                    has_rules = True
                    for agent in agents:
                        groups[agent].append((name.lower(), value))
        paths, pause = [], 0.0
        for field, value in groups.get(AGENT, groups.get("*", [])):
            if field == "crawl-delay":
                with suppress(ValueError):
                    pause = max(pause, float(value)) if math.isfinite(float(value)) else pause
            elif value:
                paths.append((unquote(value), field == "allow"))
        return cls(tuple(paths), pause, tuple(sitemaps))

    def allow(self, path: str) -> bool:
        """Tell whether a path, with its query, may be fetched. The longest rule decides."""
        plain = unquote(path)
        fitting = ((len(rule), allows) for rule, allows in self.paths if _fits(rule, plain))
        return max(fitting, default=(0, True))[1]


def _fits(rule: str, path: str) -> bool:
    # A regular expression would take very long over a rule with many stars.
    first, *rest = (rule[:-1] if rule.endswith("$") else rule + "*").split("*")
    if not rest or not path.startswith(first):
        return path == first
    place = len(first)
    for piece in rest[:-1]:
        if (found := path.find(piece, place)) < 0:
            return False
        place = found + len(piece)
    return path[place:].endswith(rest[-1])


class Robots:
    """Fetch each site's robots.txt once, when the first of its pages is wanted."""

    def __init__(self) -> None:
        self._rules: dict[str, Rules] = {}
        self._pauses: dict[str, float] = {}

    def require(self, url: Url) -> None:
        """Refuse a page that its site asks robots to leave alone."""
        if not self.rules_for(url).allow(url.request_uri):
            raise Closed(f"{url} is closed to programs by the site’s robots.txt; {SAVE_IT}.")

    def pause_asked(self, host: str) -> float:
        return self._pauses.get(host, 0.0)

    def rules_for(self, url: Url) -> Rules:
        site, host = f"{url.scheme}://{url.netloc}", str(url.host)
        if site not in self._rules:
            self._rules[site] = rules = _fetch_rules(site)
            self._pauses[host] = max(rules.pause, self.pause_asked(host))
            time.sleep(pause_for(self._pauses[host]))
        return self._rules[site]


def _fetch_rules(site: str) -> Rules:
    """Return a site's rules. It has none if it has no such file, but a failure allows nothing."""
    try:
        data = download(f"{site}/robots.txt").data
    except Unavailable:
        return Rules()
    except Busy:
        raise
    except InputError as error:
        raise InputError(str(error).replace(SAVE_IT, "try again later")) from error
    return Rules.parse(data[: limits.ROBOTS_BYTES].decode("utf-8-sig", "replace"))
