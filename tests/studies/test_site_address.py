import re

import pytest

from studies import site_address
from tests.fixtures.study import PRESET


def test_a_command_takes_the_address_at_which_the_site_was_last_served(settings, tmp_path):
    settings.CIVIQ_HOME, settings.CIVIQ_URL, settings.CIVIQ_LOCAL_URL = tmp_path, "", ""
    assert site_address.site() == "http://127.0.0.1:8000"
    for public, expected in (("", "http://127.0.0.1:8123"), ("https://a.example",) * 2):
        settings.CIVIQ_URL, settings.CIVIQ_LOCAL_URL = public, "http://127.0.0.1:8123"
        site_address.remember()
        settings.CIVIQ_URL = settings.CIVIQ_LOCAL_URL = ""
        assert site_address.site() == expected


@pytest.mark.slow
def test_every_printed_link_names_the_port_being_served(civiq, serve):
    site = serve()
    for command in (
        "admin add ada",
        "admin reset-password ada",
        f"study create harbour --lead ben --preset {PRESET}",
    ):
        done = civiq(*command.split(), afresh=True)
        assert set(re.findall(r"http://[^/]+", done.stdout)) == {site}, done.stderr
