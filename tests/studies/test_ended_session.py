"""Whoever presses a button after their session has ended is not left on a blank page."""

import pytest

TRAIL = "/studies/harbour/audit-trail/"
EXPORT = f"{TRAIL}export/"


@pytest.mark.parametrize(
    ("sender", "onward"),
    [
        (f"http://testserver{TRAIL}?page=2", f"{TRAIL}%3Fpage%3D2"),
        ("http://elsewhere.invalid/page/", EXPORT),
        ("", EXPORT),
    ],
)
def test_signing_in_leads_back_to_the_page_of_the_button(client, study, sender, onward):
    assert client.post(EXPORT, headers={"Referer": sender}).url == f"/sign-in/?next={onward}"


def test_a_link_still_leads_to_its_own_page(client, study):
    response = client.get(TRAIL, headers={"Referer": "http://testserver/"})
    assert response.url == f"/sign-in/?next={TRAIL}"


def test_the_address_of_a_button_explains_itself(client, study, staff):
    client.force_login(staff.lead)
    response = client.get(EXPORT)
    assert (response.status_code, response["Allow"]) == (405, "POST")
    assert "Nothing was done" in response.text
