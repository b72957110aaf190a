"""Draft one item of a kind with as few tokens as will do, for tests with the real model server."""

from uuid import uuid4

from items.drafting import runs
from items.drafting.orders import Order
from items.sources.services import add_source
from llms.budget import Budget
from studies.jobs import worker

NOTE = "The town may raise mooring fees to mend the pier."


def draft_one(kind, *, study, endpoint, by):
    """The new item. A story needs a weighting run, has two turns, and comes checked and flagged."""
    sources = []
    if kind not in ("dilemma", "story"):
        topic, _ = study.topics.get_or_create(name="Fees")
        sources = [add_source(study=study, title="Pier", text=NOTE, topics=[topic], by=None)[0].pk]
    order = Order(kind, sources=sources, again=True, per_source=1, count=1, turns=2, tries=5)
    before = list(study.items.filter(kind=kind).values_list("pk", flat=True))
    run = runs.start(
        study=study, order=order, endpoint=endpoint, budget=Budget(), nonce=uuid4(), by=by
    )
    while worker.run_next():
        pass
    run = study.drafting_runs.get(pk=run.pk)
    assert (run.job.status, run.drafts) == ("done", 1), (run.job.message, run.faults)
    return run.items.exclude(pk__in=before).get()
