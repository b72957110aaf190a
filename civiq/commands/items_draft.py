"""`civiq items draft`: from sources, the grid or the community's answers to drafts in the bank."""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from civiq.commands.flags import number
from civiq.commands.progress import progress_bar
from items.kind_modules import modules_in
from items.kinds import KINDS, USUAL, story
from studies.errors import Refused
from tabular.errors import InputError
from tabular.plurals import counted

if TYPE_CHECKING:
    from items.drafting.models import Run
    from items.drafting.orders import Order


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("sources", nargs="*", metavar="SOURCE", help="a file, a folder or a URL")
    parser.add_argument("--topic", help="of the sources; made if the study lacks it")
    parser.add_argument(
        "--base-url", required=True, metavar="URL", help="such as http://localhost:8000/v1"
    )
    parser.add_argument("--model", required=True, metavar="NAME")
    parser.add_argument(
        "--kind",
        # By their modules' names, since the recipes cannot be imported before Django is set up.
        choices=[kind for kind in KINDS if kind in modules_in("items.drafting.kinds")],
        default=USUAL,
        help="dilemmas and stories take no SOURCE or --topic",
    )
    for label in ("domain", "role", "facet"):
        parser.add_argument(f"--{label}", metavar="NAME", help=f"only dilemmas of this {label}")
    parser.add_argument(
        "--api-key-env", default="", metavar="NAME", help="the variable that holds the key"
    )
    parser.add_argument("--estimate", action="store_true", help="say what it would cost, and stop")
    parser.add_argument("--afresh", action="store_true", help="try again what was given up")
    for flag, kind, default, meaning in [
        ("--budget", number(float, 0, 10**6), None, "the most US dollars to spend"),
        ("--token-budget", number(int, 0, 10**12), None, "the most tokens to spend"),
        ("--input-price", number(float, 0, 10**6), 0, "US dollars for a million tokens sent"),
        ("--output-price", number(float, 0, 10**6), 0, "US dollars for a million tokens back"),
        ("--per-source", number(int, 1, 30), None, "items from each source (default 10)"),
        ("--count", number(int, 0, 1_000), None, "dilemmas or stories to add (default 10)"),
        ("--turns", number(int, 1, 25), None, "turns in a story (default 20)"),
        ("--tries", number(int, 1, 10), 3, "calls for a step whose replies fall short"),
        ("--reasoning-tokens", number(int, 0, 100_000), 0, "extra room in each reply"),
        ("--concurrency", number(int, 1, 256), 4, "requests at a time"),
        ("--timeout", number(float, 0.1, 86_400), 600, "seconds to wait for a reply"),
    ]:
        usual = f" (default {default})" if default else ""
        parser.add_argument(flag, type=kind, default=default, metavar="N", help=meaning + usual)


def draft(args: Namespace) -> str:
    from django.db import transaction

    from items.drafting import command_sources, runs
    from items.drafting import plan as drafting_plan
    from items.drafting.runner import Drafter
    from items.drafting.source_steps import bar_to_drafting
    from llms.budget import Budget, in_dollars
    from llms.models import StoredEndpoint
    from studies.models import Study

    study = Study.named(args.study)
    settings = ("base_url", "model", "api_key_env", "concurrency", "input_price", "output_price")
    endpoint = StoredEndpoint(**{name: getattr(args, name) for name in settings})
    server = endpoint.endpoint
    if not args.estimate:
        server.read_key()
    if args.budget is not None and not (args.input_price or args.output_price):
        raise InputError("--budget needs --input-price and --output-price; or give --token-budget.")
    order = _order(args)
    found = command_sources.read_all(study, args.sources, _say) if args.sources else []
    with transaction.atomic():
        if found:
            topic, sources = command_sources.store(study=study, found=found, topic_name=args.topic)
            if why := bar_to_drafting(topic, args.kind):
                raise Refused(f"Nothing is drafted for {topic.name!r}, as {why}.")
            order = replace(order, topics=[topic.pk], sources=sources, again=True)
        plan = drafting_plan.plan(study, order, endpoint.model)
        transaction.set_rollback(args.estimate)
    for note in plan.notes:
        _say(note)
    if plan.given_up and not order.afresh:
        _say(f"This model gave up on {counted(len(plan.given_up), 'step')}; --afresh tries again.")
    if plan.obstacle:
        raise Refused(plan.obstacle)
    if args.estimate:
        cost = drafting_plan.estimate(study, order, plan.steps, endpoint)
        price = f" ({in_dollars(cost.dollars)})" if cost.dollars else ""
        origin = f" from {counted(cost.sources, 'source')}" if found else ""
        print(
            f"{counted(cost.drafts, 'draft')}{origin}:"
            f" {counted(cost.calls, 'call')} and about {cost.tokens:,} tokens{price}."
        )
        return "Nothing was sent or stored."
    if not plan.steps:
        if plan.given_up:
            return "Nothing else is left to ask; no call was made."
        about = " about these sources" if found else ""
        return f"Nothing is left to ask {endpoint.model}{about}; no call was made."
    budget = Budget(args.budget, args.token_budget)
    with runs.as_command(study=study, order=order, endpoint=endpoint, budget=budget) as run:
        try:
            with progress_bar() as show:
                Drafter(run, order, endpoint, watch=partial(show, "Drafting")).finish(args.timeout)
        except (Refused, KeyboardInterrupt):
            run.refresh_from_db()
            if run.calls:
                _say(_summary(run))
            raise
    run.refresh_from_db()
    return _summary(run)


def _order(args: Namespace) -> "Order":
    """Without its sources, which are not stored yet."""
    from items.drafting.orders import Order
    from items.drafting.recipes import RECIPES

    settings = RECIPES[args.kind].settings
    if "sources" in settings and not (args.sources and args.topic is not None):
        raise InputError(f"--kind {args.kind} needs at least one SOURCE, and --topic.")
    if "sources" not in settings and (args.sources or args.topic is not None):
        raise InputError(f"--kind {args.kind} takes no SOURCE or --topic; leave them out.")
    optional = ("per_source", "count", "turns", "domain", "role", "facet")
    chosen = {name: said for name in optional if (said := getattr(args, name)) is not None}
    for name in sorted(chosen.keys() - settings):
        raise InputError(f"--kind {args.kind} takes no --{name.replace('_', '-')}; leave it out.")
    chosen |= {name: getattr(args, name) for name in ("tries", "afresh", "reasoning_tokens")}
    return Order(args.kind, **chosen)


def _summary(run: "Run") -> str:
    from items.stories.flags import standing_of

    price = f" ({run.cost})" if run.dollars else ""
    spent = f"{counted(run.calls, 'call')} and {run.tokens:,} tokens{price}"
    losses = "".join(f"\n  {label}: {count:,}" for label, count in run.losses)
    losses += "".join(f"\n    {name}" for name in run.filtered)
    stories = run.items.prefetch_related("current_revision__verdicts").filter(kind=story.KIND.name)
    if flagged := sum(each.is_flagged for each in map(standing_of, stories) if each):
        losses += f"\n  Stories that go to review flagged: {flagged:,}"
    return f"Stored {counted(run.drafts, 'draft')}, for {spent}.{losses}"


def _say(line: str) -> None:
    print(line, file=sys.stderr)
