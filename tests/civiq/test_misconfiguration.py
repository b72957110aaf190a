"""A wrong address or proxy gets a page that names the setting to change."""

import pytest
from django.test import Client

from tests.fixtures.study import JOIN

SITE = "https://survey.example.org"
HALL = "192.0.2.7:8000"


@pytest.fixture
def behind_tls(db, settings):
    """A client whose requests the server takes to be plain."""
    settings.CIVIQ_URL, settings.SECURE_SSL_REDIRECT = SITE, True
    settings.ALLOWED_HOSTS = ["survey.example.org"]
    return Client(headers={"host": "survey.example.org"}, REMOTE_ADDR="198.51.100.4")


def test_a_proxy_that_is_not_listed_is_named_in_place_of_a_redirect(behind_tls):
    forwarded = {"x-forwarded-proto": "https", "x-forwarded-for": "203.0.113.9"}
    page = behind_tls.get(JOIN, headers=forwarded)
    assert (page.status_code, "CIVIQ_PROXIES=198.51.100.4<" in page.text) == (503, True)
    assert behind_tls.get("/static/civiq.css", headers=forwarded).status_code == 200


def test_a_proxy_that_hides_tls_ends_the_redirects_after_one(behind_tls):
    first = behind_tls.get(JOIN)
    assert (first.status_code, first["Location"]) == (301, SITE + JOIN)
    assert [cookie["secure"] for cookie in first.cookies.values()] == [True]
    second = behind_tls.get(JOIN)
    assert (second.status_code, "X-Forwarded-Proto: https" in second.text) == (503, True)


def test_a_venues_address_is_told_what_to_set_and_that_it_is_not_encrypted(client):
    page = client.get(JOIN, headers={"host": HALL})
    assert (page.status_code, f"CIVIQ_URL=http://{HALL}<" in page.text) == (400, True)
    assert "not encrypted" in page.text
    assert "CIVIQ_URL" not in client.get(JOIN, headers={"host": "a; rm b"}).text


def test_a_visitor_at_the_wrong_address_is_shown_the_right_one(behind_tls):
    assert f'href="{SITE}/"' in behind_tls.get(JOIN, headers={"host": HALL}).text
