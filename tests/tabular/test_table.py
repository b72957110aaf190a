import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tabular.errors import InputError
from tabular.label_match import fold
from tabular.table import Table


def table_of(*cells):
    return Table("t.csv", pd.DataFrame({"n": cells}, index=range(2, len(cells) + 2), dtype="str"))


def test_columns_match_loosely_but_digits_stay_apart(read):
    table = read("id,Base Weight,Q1_1,Q11\n1,2,3,4\n")
    assert table.find("base_weight") == "Base Weight"
    assert (table.find("q1-1"), table.find("q11"), table.find("age")) == ("Q1_1", "Q11", None)
    with pytest.raises(InputError, match="no column 'age'; its columns are 'id', 'Base Weight'"):
        table.column("age")


def test_levels_match_across_case_spaces_and_typography():
    assert fold(" Don’t\u00a0 KNOW 18–29 e\u0301") == fold("don't know 18-29 É")
    assert fold("18-29") != fold("1829")


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "", "-2.5", "1e-3", ".5", "−3"], [1, np.nan, -2.5, 0.001, 0.5, -3]),
        (["12%", "12.5 %"], [0.12, 0.125]),
        (["12,345%"], [0.12345]),
        (["0,252", "1,234"], [0.252, 1.234]),
        (["1,234,567", "1,234", "12,34,567"], [1234567, 1234, 1234567]),
        (["1.234,5", "1.234"], [1234.5, 1234]),
        (["1 234", "1'234.5", "1\u202f234"], [1234, 1234.5, 1234]),
        (["1.234", "+5."], [1.234, 5]),
        ([], []),
    ],
)
def test_numbers_are_read_as_people_write_them(cells, values):
    np.testing.assert_allclose(table_of(*cells).numbers("n"), values, rtol=1e-15)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["5", "1,234"], "'1,234' could have a decimal mark or a thousands mark"),
        (["0.5", "0,5"], "'0,5' has another decimal mark than row 2"),
        (["1", "NA"], "'NA' is not a number"),
        (["1", "inf"], "'inf' is not a number"),
        (["1", "1,2,3"], "'1,2,3' is not a number"),
        (["1", "1e999"], "'1e999' is too large"),
    ],
)
def test_a_doubtful_number_is_refused_with_its_row(cells, message):
    with pytest.raises(InputError, match=f"row 3: n {message}"):
        table_of(*cells).numbers("n")


def test_a_point_is_in_doubt_in_a_semicolon_file_until_a_cell_settles_it(read):
    with pytest.raises(InputError, match=r"row 2: n '1\.234' could have"):
        read("id;n\na;1.234\nb;987\n").numbers("n")
    assert read("id;n\na;1.234\nb;0.987\n").numbers("n").tolist() == [1.234, 0.987]


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False)), st.sampled_from(".,"))
def test_every_float_is_read_exactly_with_either_decimal_mark(values, mark):
    cells = [repr(value).replace(".", mark) for value in [0.5, *values]]
    assert table_of(*cells).numbers("n").tolist() == [0.5, *values]


@pytest.mark.parametrize(
    ("last", "message"), [("a", "row 4: n 'a' is already in row 2"), ("", "row 4: n is blank")]
)
def test_an_id_must_be_given_and_unique(last, message):
    with pytest.raises(InputError, match=message):
        table_of("a", "b", last).require_unique("n")


def test_an_error_stays_on_one_short_line():
    with pytest.raises(InputError) as error:
        table_of("a\n\x1b[2J" * 1000).numbers("n")
    assert str(error.value).isprintable()
    assert len(str(error.value)) < 120
