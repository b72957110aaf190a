"""An approval stands from the moment that an import may store answers to its wording."""

import pytest

from items.review.undo import undo
from studies.errors import Refused
from tests.weighting.imports.test_importing import confirm, upload, work


def test_an_import_stops_the_undoing_of_what_it_answers(client, link, staff, settings, tmp_path):
    settings.CIVIQ_HOME = tmp_path
    answered, other = (link.study.items.get(code=code).steps.latest("pk") for code in ("V0", "V1"))
    client.force_login(staff.researcher)
    confirm(client, upload(client))
    with pytest.raises(Refused, match="Answers are being imported"):
        undo(step=answered, by=staff.expert)
    work()
    with pytest.raises(Refused, match="respondents have answered V0"):
        undo(step=answered, by=staff.expert)
    assert undo(step=other, by=staff.expert).status == "reviewed"
