"""Find topics and their categories by the names that people type."""

from collections.abc import Iterable

from items.topics.models import Topic
from studies.models import Study
from tabular.label_match import fold


def topic_named(study: Study, name: str) -> Topic | None:
    """Return the topic of this very name, or else of another spelling of it."""
    if topic := study.topics.filter(name=name).first():
        return topic
    spellings, key = study.topics.values_list("pk", "name"), fold(name)
    return next((study.topics.get(pk=pk) for pk, each in spellings if fold(each) == key), None)


def categories_of(study: Study) -> list[str]:
    names = study.topics.exclude(category="").values_list("category", flat=True).distinct()
    return sorted(names, key=str.casefold)


def topics_named(study: Study, names: Iterable[str]) -> dict[str, Topic]:
    """Return the topic for each name that is not blank, adding any that no spelling matches."""
    known = {fold(topic.name): topic for topic in study.topics.all()}
    wanted = [name for name in dict.fromkeys(names) if name]
    for name in wanted:
        if fold(name) not in known:
            known[fold(name)] = study.topics.create(name=name)
    return {name: known[fold(name)] for name in wanted}
