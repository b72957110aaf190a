import pytest

from tabular.plurals import counted


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        ((0, "item"), "0 items"),
        ((1, "item"), "1 item"),
        ((1200, "item"), "1,200 items"),
        ((1, "story", "stories"), "1 story"),
        ((2, "story", "stories"), "2 stories"),
    ],
)
def test_only_a_count_of_one_takes_the_singular(arguments, phrase):
    assert counted(*arguments) == phrase
