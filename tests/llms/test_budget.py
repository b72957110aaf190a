import pytest

from llms.budget import Budget, Prices, Usage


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
    assert Prices(sent=2, received=10).call(500_000, 250_000) == Usage(1, 750_000, 3.5)
