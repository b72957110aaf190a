import pytest
from django.core.servers.basehttp import WSGIRequestHandler

from tests.fixtures.site import PHONE
from tests.surveys.respondent.phone_steps import join


@pytest.fixture
def in_block(live_server, link, new_page):
    """A phone on its first block. Each page on the way goes to `check`."""
    link.study.survey.block_size = 4
    link.study.survey.save()

    def start(page=None, check=lambda page: None, query="", **options):
        page = page or new_page(PHONE, **options)
        page.goto(live_server.url + link.get_absolute_url() + query)
        join(page, check)
        return page

    return start


@pytest.fixture
def set_offline(monkeypatch):
    """Cut or restore a browser's network.

    The server hangs up too, since a new tab can get a request past the browser's own switch.
    """
    parse_request = WSGIRequestHandler.parse_request

    def hang_up(handler):
        handler.close_connection = True
        return False

    def switch(context, is_offline):
        parse = hang_up if is_offline else parse_request
        monkeypatch.setattr(WSGIRequestHandler, "parse_request", parse)
        context.set_offline(is_offline)

    return switch
