"""A run never spends more than its budget, by the stand-in's own bill."""

import random
import time

import pytest

from llms.account import Account
from llms.budget import Budget, Prices, Usage
from llms.cache import Cache
from llms.chat import Reply
from llms.client import Endpoint, Request, complete
from llms.errors import ModelError, OverBudget
from tests.llms.faulty_server import error
from tests.llms.providers import PRICES, stand_in

ASKS = [Request(str(n), f"Question {n}. " * 20, max_tokens=300) for n in range(60)]


def spend(server, budget, requests=ASKS, cache=None, **settings):
    """Return the account of a run that the budget stopped, and the reason that it gave."""
    account, endpoint = Account(Budget(dollars=budget)), Endpoint(server.url, "m", **settings)
    with pytest.raises(OverBudget) as stop:
        list(complete(endpoint, requests, cache, account=account, prices=Prices(*PRICES)))
    assert account.spent.dollars - 1e-12 <= server.bill <= account.at_most.dollars + 1e-12
    assert server.bill <= budget
    return account, str(stop.value)


def at_length(prompt):
    return "So. " * 3000


def no_limit(body):
    for name in {"max_tokens", "max_completion_tokens"} & set(body):
        return error(400, f"Unknown parameter: {name}")
    return None


@pytest.mark.parametrize("name", ["openai", "gemini"])
def test_reasoning_within_the_limit_is_counted_and_nearly_all_of_the_budget_is_used(name):
    with stand_in(name, reasoning=290, limit_covers_reasoning=True) as server:
        account, _ = spend(server, 0.03)
    assert 0.026 < account.spent.dollars == pytest.approx(server.bill)


@pytest.mark.parametrize(
    ("name", "behaviour"),
    [
        ("gemini", {"reasoning": 3000}),
        ("gemini", {"reasoning": lambda call: 30_000 if call % 4 == 0 else 400}),
        ("openai", {"answer": at_length, "limit_fields": ()}),
        ("openai", {"answer": at_length, "limit_fields": (), "counts_tokens": False}),
        ("openai", {"answer": at_length, "reject": no_limit}),
    ],
)
@pytest.mark.parametrize("budget", [0.1, 0.5])
def test_a_server_that_keeps_to_no_limit_is_stopped_in_time(name, behaviour, budget):
    with stand_in(name, **behaviour) as server:
        _, why = spend(server, budget, concurrency=32)
    assert "keeps to no limit" in why


def test_a_server_that_rejects_every_limit_is_not_asked_within_a_small_budget():
    with stand_in("openai", reject=no_limit) as server:
        spend(server, 0.1)
    assert server.bill == 0


@pytest.mark.parametrize("calm", [1, 20])
def test_a_first_surprise_with_many_requests_waiting_stays_within_the_budget(calm):
    with stand_in("gemini", reasoning=lambda call: 8000 * (call > calm)) as server:
        spend(server, 0.5, concurrency=32)


def test_a_resumed_run_remembers_the_cost_and_the_lack_of_a_limit(tmp_path):
    with stand_in("gemini", reasoning=3000) as server:
        spend(server, 0.4, cache=Cache(tmp_path / "replies"))
        calls = server.calls
        account, _ = spend(server, 0.4, cache=Cache(tmp_path / "replies"))
    assert server.calls == calls == account.cached


def test_reasoning_that_nobody_counts_is_taken_at_its_limit():
    with stand_in("openai", reasoning=290, counts_tokens=False) as server:
        _, why = spend(server, 0.03)
    assert "did not count" in why
    assert "hidden reasoning is not included" in why


@pytest.mark.parametrize("fault", ["empty", "lost"])
def test_tries_that_were_billed_and_repeated_count(fault):
    with stand_in("openai", reasoning=290, faults=[None, fault, fault] * 9) as server:
        account, _ = spend(server, 0.03)
    assert (account.spent.dollars == pytest.approx(server.bill)) == (fault == "empty")


def test_tries_that_time_out_count():
    with stand_in("openai", reasoning=290) as server:
        reply = server.reply
        server.reply = lambda *args: (reply(*args), server.calls > 1 and time.sleep(5))[0]
        spend(server, 0.012, timeout=0.3)


def test_a_filtered_prompt_that_is_billed_without_a_count_is_allowed_for():
    with stand_in("azure", filters=lambda prompt: "Question" in prompt) as server:
        spend(server, 0.008)


def test_a_reply_that_ends_the_run_is_still_on_the_account():
    account = Account(Budget())
    with stand_in("openai", reasoning=999) as server, pytest.raises(ModelError, match="used all"):
        list(complete(Endpoint(server.url, "m"), ASKS, account=account, prices=Prices(*PRICES)))
    assert account.at_most.dollars == pytest.approx(server.bill)


def test_a_run_that_keeps_its_own_total_pays_nothing_for_cached_replies():
    account = Account(Budget(), earlier=Usage(2, 50, 1.0), counts_cached=False)
    reply = Reply(ASKS[0], "1", "m", cut_short=False, prompt_tokens=9, cached=True)
    account.meter(Endpoint("http://localhost/v1", "m"), Prices(*PRICES)).settle(reply)
    assert account.at_most == Usage(2, 50, 1.0)


@pytest.mark.parametrize("seed", range(40))
def test_in_any_order_of_events_only_a_lone_first_overrun_can_pass_the_budget(seed):
    rng, prices = random.Random(seed), Prices(*PRICES)
    budget = rng.choice([0.01, 0.1, 1, 5])
    account, request = Account(Budget(dollars=budget)), ASKS[0]
    meter = account.meter(Endpoint("http://localhost/v1", "m"), prices)
    calm, flying, bill, has_overrun = rng.randrange(40), 0, 0.0, False
    for call in range(200):
        while flying < 32 and meter.hold(request):
            flying += 1
        if not flying:
            break
        received = rng.randint(1, 300 if call < calm else 8000)
        is_excused = flying == 1 and received > 300 and not has_overrun
        bill += prices.cost(100, received)
        meter.release(request)
        flying -= 1
        if received <= 300 and rng.random() < 0.1:
            meter.doubt(request)
        else:
            meter.charge(request, 100, received)
        has_overrun |= received > 308
        assert bill <= budget or is_excused
