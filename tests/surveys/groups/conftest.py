import pytest

from surveys.groups.definition import ALL, Definition
from surveys.groups.services import Plan, add_group
from tests.surveys.setup.conftest import desk  # noqa: F401

YOUNG_FISHERS = Definition("Young fishers", {"age": ["Under 40"], "trade": ["Fishing"]}, ALL)


@pytest.fixture
def group(study):
    return add_group(study=study, plan=Plan(YOUNG_FISHERS), by=None)
