from itertools import count

import pytest

from items.sources.services import add_source
from items.topics.pool import NewTopic, add_topics


@pytest.fixture
def new_topic(study):
    def add(name, pool="timely", **details):
        add_topics(study=study, topics=[NewTopic(name, pool, **details)], by=None)
        return study.topics.get(name=name)

    return add


@pytest.fixture
def new_source(study):
    numbers = count()

    def add(*topics, title="A report", text=None, **facts):
        text = text or f"Text {next(numbers)}."
        return add_source(study=study, title=title, text=text, topics=topics, by=None, **facts)[0]

    return add
