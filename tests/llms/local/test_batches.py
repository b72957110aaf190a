"""The plan of forward passes, which needs no model."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from llms.local.batches import Row, batch_size, prefix_tree
from llms.local.labels import continuations

quick = settings(max_examples=60, derandomize=True, deadline=None)


def placed(branch):
    for row in branch.rows:
        yield branch.start, row
    for longer in branch.branches:
        assert len(longer.start) > len(branch.start)
        assert longer.start[: len(branch.start)] == branch.start
        yield from placed(longer)


@quick
@given(st.lists(st.lists(st.integers(0, 1), min_size=1, max_size=8)), st.integers(0, 2))
def test_each_row_stands_once_under_a_start_that_leaves_its_last_token(contexts, pass_cost):
    rows = [Row(index, tuple(context)) for index, context in enumerate(contexts)]
    found = list(placed(prefix_tree(rows, pass_cost)))
    assert sorted(row.prompt for _, row in found) == list(range(len(rows)))
    assert all(row.context[:-1][: len(start)] == start for start, row in found)


def test_a_start_that_saves_too_little_is_passed_over_for_a_longer_one():
    rows = [Row(0, (1, 2, 3)), *(Row(n, (1, *[7] * 40, n, 0)) for n in (1, 2))]
    tree = prefix_tree(rows, pass_cost=10)
    assert tree.rows == rows[:1]
    assert [branch.start for branch in tree.branches] == [(1, *[7] * 40)]


@pytest.mark.parametrize(
    ("lengths", "batch_tokens", "size"),
    [
        ([10] * 9, 45, 4),
        ([100, 10], 45, 1),
        ([12, 11, 11, 10], 1000, 4),
        ([50, 49, 10, 10], 1000, 2),
    ],
)
def test_a_batch_ends_at_its_budget_or_where_padding_costs_more_than_a_pass(
    lengths, batch_tokens, size
):
    assert batch_size(lengths, batch_tokens, pass_cost=20) == size


def test_labels_are_closed_only_where_one_begins_another():
    assert continuations(list("123456789")) == list("123456789")
    assert continuations(["1", "2", "10"]) == ["1)", "2)", "10)"]
