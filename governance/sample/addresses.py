"""Give the addresses of the sample's pages and charts, whatever an item or a group is called."""

import re
from collections.abc import Sequence
from typing import Literal

from django.urls import reverse
from django.utils.http import urlencode

from governance.releases.models import Release
from weighting.group_order import Group

Page = Literal["sample", "item", "chart"]


def token(name: str) -> str:
    """Spell a name in characters that no browser, proxy or router changes.

    Percent-encoding would not do: servers decode "%2F" before routing, and browsers resolve "..".
    """
    return re.sub(r"[^A-Za-z0-9_-]+", lambda found: "~" + found[0].encode().hex("~"), name)


def group_token(group: Group) -> str:
    """Spell a group, which is a variable and one of its levels, as the value of `?group=`."""
    return ".".join(map(token, group))


def sample(release: Release, topic: str | None = None, group: Group | None = None) -> str:
    """Return the address of the public sample, or of one of its topics."""
    return _address(release, "sample", topic=topic, group=group and group_token(group))


def item(release: Release, item_id: str, group: Group | None = None) -> str:
    """Return the address of a sampled item's page."""
    return _address(release, "item", token(item_id), group=group and group_token(group))


def chart(release: Release, item_id: str, groups: Sequence[Group] = (), waves: bool = False) -> str:
    """Return the address of an item's chart as a file."""
    chosen = {"group": ",".join(map(group_token, groups)), "waves": "1" if waves else None}
    return _address(release, "chart", token(item_id), **chosen)


def _address(release: Release, page: Page, *item: str, **query: str | None) -> str:
    """Return a public address, or the staff's while the release is not public."""
    slug = release.study.slug
    if release.is_published:
        path = reverse(f"public-{page}", args=[slug, release.version, *item])
    else:
        path = reverse(f"release-{page}", args=[slug, release.pk, *item])
    given = urlencode({name: value for name, value in query.items() if value})
    return f"{path}?{given}" if given else path
