import pytest

from tabular.label_match import fold_code


@pytest.mark.parametrize("spelling", ["12.0", "12.00", "12.000000", "1.20E+01", "１２"])
def test_a_code_matches_however_its_number_is_written(spelling):
    assert fold_code(spelling) == fold_code("12")


@pytest.mark.parametrize(
    "pair", [("1.1", "1.10"), ("1", "1.000"), ("7", "007"), ("1e2", "100"), ("v1.0", "v1")]
)
def test_codes_that_may_differ_stay_apart(pair):
    assert len(set(map(fold_code, pair))) == 2
