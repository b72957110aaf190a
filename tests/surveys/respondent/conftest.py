import pytest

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
