"""Add the flags with which `civiq score` asks a server, and carry out that run."""

import math
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from functools import partial

from civiq.commands import flags
from civiq.commands.flags import add_numbers, number
from civiq.commands.progress import progress_bar
from llms.budget import UNPRICED, Budget, Prices
from llms.client import Endpoint
from scoring.engine import runner
from scoring.engine.datasets import Dataset, user_cache
from scoring.engine.extra_body import EXAMPLE, read_extra_body
from scoring.engine.options import limited, text_or_file
from scoring.engine.protocol import DISTRIBUTIONS, MAX_SAMPLES, Protocol
from scoring.engine.record import Record
from tabular.errors import InputError

NO_PERSONA = "The dataset names no persona; --persona adds cross-group prompting."


def add_arguments(parser: ArgumentParser) -> None:
    asking = parser.add_argument_group("with --base-url or --checkpoint")
    flags.add_protocol_arguments(asking)
    first_limit = "a reply’s first limit, with reasoning"
    add_numbers(asking, ("--max-tokens", number(int, 1), Protocol.max_tokens, first_limit))
    add = asking.add_argument
    add("--ask-once", action="store_true", help="never ask again, for more room or a number")
    add = asking.add_mutually_exclusive_group().add_argument
    add("--no-cache", action="store_true", help="ask everything afresh, and cache no reply")
    add("--reuse", action="store_true", help="trust all of a server’s cached replies")

    server = parser.add_argument_group("with --base-url")
    add = server.add_argument
    add("--api-key-env", metavar="NAME", help="the environment variable that holds the key")
    add("--distribution", choices=DISTRIBUTIONS, help="also compare whole distributions, got so")
    add_numbers(
        server,
        ("--samples", number(int, 2, MAX_SAMPLES), Protocol.samples, "of each item, in sampling"),
        ("--concurrency", number(int, 1, 256), Endpoint.concurrency, "requests at a time"),
        ("--timeout", number(float, 0.1), Endpoint.timeout, "seconds to wait for a reply"),
        ("--retries", number(int, 0), Endpoint.retries, "further tries of a failed request"),
    )
    add("--max-calls", type=number(int, 1), default=math.inf, metavar="N", help="stop at N calls")
    add("--budget", type=number(float, 0), metavar="USD", help="stop before it costs more")
    add(
        "--prices",
        type=number(float, 0),
        nargs=2,
        default=(0, 0),
        metavar=("IN", "OUT"),
        help="US dollars for a million tokens sent, and received",
    )

    flags.add_option_arguments(parser).add_argument(
        "--extra-body",
        metavar="JSON",
        help=f"further fields of each request, such as '{EXAMPLE}'",
    )

    others = parser.add_argument_group("dilemmas, open text and stories")
    add = others.add_argument
    usual = " ".join(f"{each:g}" for each in Protocol.temperatures)
    add(
        "--temperatures",
        type=number(float, 0, 2),
        nargs="+",
        default=Protocol.temperatures,
        metavar="T",
        help=f"to ask each dilemma at (default {usual})",
    )
    add_numbers(
        others,
        ("--repeats", number(int, 1), Protocol.repeats, "of a dilemma, at a temperature above 0"),
        ("--texts", number(int, 0), Protocol.texts, "answers to write, for `civiq texts`"),
    )
    add("--judge", metavar="NAME", help="the model or checkpoint that marks stories’ extractions")
    add("--judge-base-url", metavar="URL", help="its server, if that is another")
    add("--judge-api-key-env", metavar="NAME", help="the variable that holds that server's key")
    add(
        "--judge-prices",
        type=number(float, 0),
        nargs=2,
        metavar=("IN", "OUT"),
        help="its prices, as for --prices",
    )


def saved(dataset: Dataset, args: Namespace) -> Record:
    """Return the replies that `--predictions` names, or refuse flags that only a server heeds."""
    for flag, given in {
        "--distribution": args.distribution,
        "--system": args.system,
        "--template": args.template,
        "--extra-body": args.extra_body,
        "A group’s --persona": flags.group_personas(args),
    }.items():
        if given:
            raise InputError(
                f"{flag} needs --base-url; a saved run keeps the one that it was asked for."
            )
    record = dataset.saved_replies(args.predictions, args.model)
    return limited(record, dataset.items, args.limit or 0, args.seed)


def ask(dataset: Dataset, args: Namespace, gate: runner.Gate | None) -> Record:
    if gate and args.reuse:
        raise InputError(
            "--fail-under cannot go with --reuse, whose replies may be another model's. To test "
            "an earlier run, give its folder as --predictions."
        )
    if not args.model:
        raise InputError("--base-url needs --model, the model's name on that server.")
    budget, prices = Budget(dollars=args.budget, calls=args.max_calls), Prices(*args.prices)
    if budget.lacks_prices(prices):
        raise InputError("--budget needs --prices; without prices, limit it with --max-calls.")
    endpoint = Endpoint(
        args.base_url, args.model, args.api_key_env, args.concurrency, args.timeout, args.retries
    )
    protocol = protocol_of(args, dataset)
    judge = _judge(args, endpoint)
    judge_prices = _judge_prices(args, endpoint, judge)
    cache = None if args.no_cache else user_cache()
    with progress_bar() as show:
        record = runner.run(
            dataset.items,
            endpoint,
            protocol,
            cache=cache,
            budget=budget,
            progress=partial(show, "Asking"),
            judge=judge,
            prices=prices,
            judge_prices=judge_prices or UNPRICED,
            reuse=args.reuse,
            gate=gate,
        )
    if not record.incomplete:
        _tell(record, is_plain=args.persona is None and not protocol.persona)
        if judge_prices is None and any(prices):
            print("The cost leaves out the judge, which needs --judge-prices.", file=sys.stderr)
    return record


def protocol_of(args: Namespace, dataset: Dataset) -> Protocol:
    return flags.protocol(
        args,
        dataset,
        extra_body=read_extra_body(text_or_file(args.extra_body or "")),
        distribution=args.distribution or "",
        samples=args.samples,
        max_tokens=args.max_tokens,
        ask_once=args.ask_once,
        temperatures=args.temperatures,
        repeats=args.repeats,
        texts=args.texts,
        judge=args.judge or "",
        layout=args.layout or "",
    )


def _judge(args: Namespace, endpoint: Endpoint) -> Endpoint | None:
    """The model's key goes to no other server."""
    if not args.judge:
        if args.judge_base_url or args.judge_api_key_env or args.judge_prices:
            raise InputError("The judge's server needs --judge, the model's name there.")
        return None
    key = args.judge_api_key_env or (None if args.judge_base_url else endpoint.api_key_env)
    base_url = args.judge_base_url or endpoint.base_url
    judge = replace(endpoint, base_url=base_url, model=args.judge, api_key_env=key)
    judge.read_key()  # A missing key should show before the model's replies are paid for.
    return judge


def _judge_prices(args: Namespace, endpoint: Endpoint, judge: Endpoint | None) -> Prices | None:
    """Return the judge's prices, or None if they are not known and no budget needs them."""
    if args.judge_prices:
        return Prices(*args.judge_prices)
    if not judge or (judge.base_url, judge.model) == (endpoint.base_url, endpoint.model):
        return Prices(*args.prices)
    if args.budget is not None:
        raise InputError("--budget with --judge needs --judge-prices; give 0 0 for a free judge.")
    return None


def _tell(record: Record, *, is_plain: bool) -> None:
    usage, lines = record.usage, []
    if usage["cached"]:
        lines.append(
            f"{usage['cached']:,} of {usage['prompts']:,} replies came from the cache; "
            "--no-cache asks afresh."
        )
    least, most = (f"${usage[name]:,.4f}" for name in ("dollars", "dollars_at_most"))
    if usage["estimated"] and usage["dollars"]:
        lines.append(
            f"Judging by their visible text, all replies together cost about {least}. The server "
            f"counted no tokens for {usage['estimated']:,} of them. Any hidden reasoning is not "
            "included, so the bill may be far higher."
        )
    elif least != most:
        lines.append(
            f"All replies together cost about {least}, or up to {most} with calls whose tokens "
            "the server did not count."
        )
    elif usage["dollars"]:
        lines.append(f"All replies together cost about {least}.")
    if is_plain:
        lines.append(NO_PERSONA)
    for line in lines:
        print(line, file=sys.stderr)
