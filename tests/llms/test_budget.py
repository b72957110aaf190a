import pytest

from llms.budget import Budget, Prices, Usage
from llms.client import Reply, Request


@pytest.mark.parametrize("more", [Usage(calls=1), Usage(tokens=1), Usage(dollars=0.01)])
def test_a_budget_covers_usage_up_to_each_of_its_limits(more):
    budget, whole = Budget(dollars=2, tokens=500, calls=3), Usage(3, 500, 2)
    assert budget.covers(whole)
    assert not budget.covers(whole + more)
    assert Budget().covers(whole + more)


def test_a_limit_of_zero_is_a_limit():
    assert not Budget(dollars=0).covers(Usage(dollars=0.01))
    assert Budget(dollars=0).lacks_prices(Prices())


def test_tokens_sent_and_received_have_their_own_prices():
    counts = {"prompt_tokens": 500_000, "completion_tokens": 250_000}
    reply = Reply(Request("1", "?"), "", "m", cut_short=False, **counts)
    assert Prices(sent=2, received=10).used_by(reply) == Usage(1, 750_000, 3.5)
