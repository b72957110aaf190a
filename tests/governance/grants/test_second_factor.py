"""A study's two-factor rule holds for those who download under a grant."""

import pytest
from django.test import Client

from studies.accounts.second_factor import devices
from tests.governance.applicants import PUBLIC
from tests.studies.accounts.test_second_factor import set_up

IN_BROWSER = f"{PUBLIC}releases/1/controlled/dataset.jsonl"
PROMPTS = f"{PUBLIC}leaderboard/1/uploads/prompts.csv"
BY_TOKEN = "/api/v1/studies/harbour/releases/1/files/dataset.jsonl"


@pytest.fixture(autouse=True)
def required(study, settings):
    settings.OTP_TOTP_THROTTLE_FACTOR = 0
    devices.require(study=study, is_required=True, by=None)


def test_a_holder_downloads_only_after_setting_up_a_second_factor(grant, ada):
    for path in (IN_BROWSER, PROMPTS):
        assert ada.get(path).status_code == 403
    for path in (IN_BROWSER, grant.own_url, "/account/"):
        assert 'href="/second-factor/?next=' in ada.get(path).text
    assert "everyone who downloads" in ada.get("/second-factor/").text
    set_up(ada)
    assert ada.get(IN_BROWSER).status_code == 200
    refusals = ada.user.downloads.order_by("pk").values_list("refusal", flat=True)
    assert list(refusals) == [*3 * ["second_factor"], ""]


def test_only_a_token_made_after_a_second_factor_downloads(grant, ada):
    def new_script(name):
        secret = ada.post("/account/tokens/", {"name": name}).context["secret"]
        return Client(headers={"Authorization": f"Bearer {secret}"})

    earlier = new_script("earlier")
    set_up(ada)
    later, refused = new_script("later"), earlier.get(BY_TOKEN)
    assert (refused.status_code, refused.json()["code"]) == (403, "second_factor")
    assert "/second-factor/" in refused.json()["detail"]
    assert later.get(BY_TOKEN).status_code == 200
    devices.turn_off(user=ada.user, by=None)
    assert later.get(BY_TOKEN).status_code == 403
