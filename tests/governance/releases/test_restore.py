"""A restore forgets no release that the public has seen."""

import json

import pytest

pytestmark = pytest.mark.database


def call(site, name):
    code = f"from tests.governance.releases.site_script import {name}; {name}()"
    return json.loads(site.run("django", "shell", "--no-imports", "-c", code) or "null")


def test_a_restore_keeps_later_releases_and_their_withdrawal(sites):
    site = sites.new()
    call(site, "publish")
    site.call("add", 20)
    backup = site.back_up()
    site.call("add", 1)
    _, second = call(site, "publish")
    call(site, "withdraw_first")

    site.run("restore", backup, "--replace")
    assert call(site, "statuses") == ["withdrawn"]
    assert (second[0]["figures_from"], call(site, "publish")) == (2, [3, second])

    (elsewhere := sites.empty()).run("restore", site.back_up())
    assert call(elsewhere, "publish") == [4, second]
