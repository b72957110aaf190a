from collections import defaultdict
from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from surveys.dashboard.cells import publish, under_ten


def test_a_small_cell_takes_the_next_smallest_with_it_unless_decliners_cover_it():
    counts = {"a": 104, "b": 35, "c": 3}
    assert publish(counts, 142) == {"a": 100, "b": None, "c": None}
    assert publish(counts, 150) == {"a": 100, "b": 40, "c": None}


@settings(max_examples=200, derandomize=True, database=None)
@given(st.lists(st.integers(0, 40), min_size=2, max_size=6), st.integers(0, 15))
def test_what_subtraction_leaves_is_ten_people_or_the_whole_sample(counts, declined):
    total = sum(counts) + declined
    shown = publish(dict(enumerate(counts)), total)
    visible = [counts[level] for level, cell in shown.items() if cell is not None]
    assert all(count >= 10 for count in visible)
    assert all(cell % 10 == 0 and abs(cell - counts[n]) <= 5 for n, cell in shown.items() if cell)
    assert len(visible) in (0, len(counts)) or total - sum(visible) >= 10


def test_no_hidden_cell_follows_from_the_table_and_the_exact_total():
    possible = defaultdict(set)
    for counts in product(range(41), repeat=3):
        for total in range(max(sum(counts), 10), 41):  # the rest declined
            table = tuple(publish(dict(enumerate(counts)), total).values())
            named = tuple(under_ten(dict(enumerate(counts)), total))
            if table[0] is None:
                possible[table, named, total].add(counts[0])
    for (_, named, _), values in possible.items():
        # Beside one that is named, a level that is not has ten people or more.
        assert values >= set(range(10)) or (named and min(values) >= 10 and len(values) >= 10)
