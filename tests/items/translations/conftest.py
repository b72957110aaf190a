import pytest

from items.translations import languages
from tests.fixtures.study import knowledge_row, value_row


@pytest.fixture
def items(study, staff, add_items, replayed):
    """Two value items and a knowledge item, approved, in a study with Spanish and Arabic."""
    added = replayed(_add_in_three_languages, study, staff, add_items)
    study.refresh_from_db()  # A replay changes its row, and not this object.
    return added


def _add_in_three_languages(study, staff, add_items):
    for code in ("es", "ar"):
        languages.offer(study=study, code=code, is_offered=True, by=staff.lead)
    rows = value_row("V1"), value_row("V2", "Nets cost too much."), knowledge_row("K1")
    return add_items(*rows, approved=True)
