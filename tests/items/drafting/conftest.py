from uuid import uuid4

import pytest

from items.drafting import runs
from items.drafting.plan import Order
from items.sources.services import add_source
from llms.budget import Budget
from studies.jobs import worker
from tests.items.drafting.servers import listening, obliging
from tests.llms.stored import endpoint_of


@pytest.fixture
def server(settings, tmp_path):
    settings.CIVIQ_HOME = tmp_path  # for a cache of its own
    with listening(obliging) as server:
        yield server


@pytest.fixture
def endpoint(study, server):
    return endpoint_of(
        study, name="Scripted", base_url=server.url, model="m", input_price=2, output_price=10
    )


@pytest.fixture
def new_source(study):
    def add(text=None, topic="Fishing", title="Harbour notes", **facts):
        found, _ = study.topics.get_or_create(name=topic, defaults=facts)
        text = text or f"The harbour has berth {uuid4().hex}."
        return add_source(study=study, title=title, text=text, topics=[found], by=None)[0]

    return add


@pytest.fixture
def start(study, staff, endpoint):
    def queue(budget=None, **order):
        return runs.start(
            study=study,
            order=Order(**order),
            endpoint=endpoint,
            budget=budget or Budget(),
            nonce=uuid4(),
            by=staff.editor,
        )

    return queue


@pytest.fixture
def finish():
    def work(run):
        while worker.run_next():
            pass
        return type(run).objects.get(pk=run.pk)

    return work


@pytest.fixture
def draft(start, finish):
    return lambda *budget, **order: finish(start(*budget, **order))
