from dataclasses import asdict

import pytest

from surveys.dashboard import tasks
from surveys.quality import settings
from surveys.quality.rules import PRESETS, Rules
from surveys.setup import stale_forms
from tests.fixtures.study import value_row
from tests.surveys.dashboard.crowd import arrive

PAGE = "/studies/harbour/survey/quality/"
SEEN = stale_forms.fingerprint(Rules())
FORM = asdict(Rules()) | {"seen": SEEN}


@pytest.fixture
def lead(client, staff):
    client.force_login(staff.lead)
    return client


def test_rules_are_saved_and_audited_once_however_often_they_are_posted(study, lead):
    for _ in range(2):
        saved = lead.post(f"{PAGE}rules/", FORM | {"fast_percent": "", "run_length": 12})
        assert saved.status_code == 302
    assert settings.rules_of(study) == Rules(fast_percent=None, run_length=12)
    entry = study.audit_trail.get(action="quality.changed")
    assert entry.detail == {"fast_percent": "off", "run_length": 12}


@pytest.mark.parametrize("bad", [{"pair_percent": 100}, {"fast_seconds": "nan"}, {"method": "x"}])
def test_a_bad_setting_changes_nothing_and_keeps_what_was_typed(study, lead, bad):
    page = lead.post(f"{PAGE}rules/", FORM | {"run_length": 17} | bad)
    assert "errorlist" in page.text
    assert 'value="17"' in page.text
    assert settings.rules_of(study) == Rules()


def test_a_form_opened_earlier_warns_before_it_replaces_a_preset(study, lead):
    lead.post(f"{PAGE}preset/", {"preset": "kornat", "seen": SEEN})
    page = lead.post(f"{PAGE}rules/", FORM | {"run_length": 12})
    assert "Someone changed this" in page.text
    assert settings.rules_of(study) == PRESETS["kornat"]
    lead.post(
        f"{PAGE}rules/", FORM | {"run_length": 12, "seen": page.context["form"]["seen"].value()}
    )
    assert settings.rules_of(study) == Rules(run_length=12)


def test_counts_are_rounded_follow_the_rules_and_are_kept_from_field_staff(
    link, staff, lead, add_items, count_queries
):
    def counts():
        tasks.refresh(link.study)
        return {label: cells for label, _, cells in lead.get(PAGE).context["rows"]}

    assert "Counts appear here" in lead.get(PAGE).text
    arrive(link, 12, milliseconds=500)
    arrive(link, 4)
    assert counts()["For speeding"] == counts()["Flagged"] == [10]
    assert counts()["KorNAT’s rule would flag"] == [20]
    queries = count_queries(lead.get, PAGE)

    settings.change(study=link.study, rules=Rules(fast_seconds=0.2), by=staff.researcher)
    assert "counted before the rules" in lead.get(PAGE).text
    assert (counts()["Flagged"], counts()["The default would flag"]) == ([None], [10])

    add_items(
        *(value_row(f"A{n}", f"Pick {n}.", kind="attention", answer=n) for n in (1, 2)),
        approved=True,
    )
    assert count_queries(lead.get, PAGE) == queries
    lead.force_login(staff.field)
    assert 'id="counts"' not in lead.get(PAGE).text
