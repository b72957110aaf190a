"""Keep a public report within the size of a public page.

This works on the finished page, so that it serves for reports which earlier versions stored. Every
text in a report is escaped, so the tags that it looks for can only be the report's own.
"""

import re
from collections.abc import Iterator
from itertools import chain

_ITEM = re.compile(r"<article>.*?</article>\s*", re.S)
_TOO_LONG = '<p class="muted">This part is too long for the public page, and is left out.</p>'
_FEWER = '<p class="muted">More items are left out, to keep this page quick to load.</p>'
_SEE_GROUPS = (
    '<p class="muted">The groups are too many for this page. The leaderboard has them all.</p>'
)


def shortened(page: str, most_bytes: int) -> str:
    """Return the page with as little left out as will make it fit, saying so wherever it is."""
    for shorter in chain([page], _ever_shorter(page)):
        if len(shorter.encode()) <= most_bytes:
            break
    return shorter


def _ever_shorter(page: str) -> Iterator[str]:
    lists = re.findall(r"</summary>\s*((?:<article>.*?</article>\s*)+)", page, re.S)
    items = {whole: _ITEM.findall(whole) for whole in lists}
    shorter = page
    for most in range(max(map(len, items.values()), default=0) - 1, 0, -1):
        shorter = page
        for whole, own in items.items():
            if len(own) > most:
                shorter = shorter.replace(whole, "".join(own[:most]) + _FEWER)
        yield shorter
    yield (shorter := _without(shorter, "parts"))
    groups = r'<div class="card flush">\s*<table class="gaps">.*?</table>\s*</div>'
    yield (shorter := re.sub(groups, _SEE_GROUPS, shorter, flags=re.S))
    for section in ("items", "map", "subgroups", "notes"):
        yield (shorter := _without(shorter, section))


def _without(page: str, section: str) -> str:
    whole = rf'(<section id="{section}">\s*<h2>.*?</h2>).*?(</section>)'
    return re.sub(whole, rf"\1{_TOO_LONG}\2", page, flags=re.S)
