"""CI skips what needs `../shared` in a clone without that folder, and skips nothing else."""

import pytest

from tests import fixtures

SKIPS, FAILS = pytest.skip.Exception, pytest.fail.Exception


@pytest.mark.parametrize(
    ("report_gap", "is_ci", "has_shared", "outcome"),
    [
        (fixtures.lacking_from_shared, True, False, SKIPS),
        (fixtures.lacking_from_shared, True, True, FAILS),
        (fixtures.lacking_from_shared, False, True, SKIPS),
        (fixtures.lacking, True, False, FAILS),
        (fixtures.lacking, False, False, SKIPS),
    ],
)
def test_a_missing_part_fails_only_where_ci_should_have_provided_it(
    report_gap, is_ci, has_shared, outcome, monkeypatch, tmp_path
):
    monkeypatch.setenv("CIVIQ_TEST_REQUIRE_ALL", "1" if is_ci else "")
    monkeypatch.setattr(fixtures, "SHARED", tmp_path if has_shared else tmp_path / "absent")
    with pytest.raises((SKIPS, FAILS)) as raised:
        report_gap("needs a part")
    assert raised.type is outcome
