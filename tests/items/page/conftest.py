import re
from html import unescape

import pytest
from django.test import Client


class Member(Client):
    """One of the staff, in a browser that runs no script."""

    def read(self, item):
        return self.get(item.get_absolute_url())

    def act(self, item, name, **fields):
        item.refresh_from_db()
        fields = {"revision": item.revision.number} | fields
        return self.post(f"{item.get_absolute_url()}{name}/", fields, follow=True)

    def undo(self, page):
        """Press the Undo button of the message on a page."""
        address, back = re.search(
            r'action="([^"]+)" data-undo>.*?name="next" value="([^"]*)"', page.text, re.S
        ).groups()
        return self.post(address, {"next": unescape(back)}, follow=True)


@pytest.fixture
def member(staff):
    def sign_in(role):
        client = Member()
        client.force_login(getattr(staff, role))
        return client

    return sign_in
