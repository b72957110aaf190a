"""What an editor can learn by noting the item analysis again and again."""

import re
from copy import deepcopy

import numpy as np
import pytest

from items.review.models import Review
from surveys.respondent.withdrawal import withdraw
from tests.scoring.runs.site import signed_in
from tests.weighting.analysis.conftest import ANALYSIS, OLD, YOUNG
from weighting.analysis.batches import History
from weighting.analysis.services import send_back


@pytest.fixture
def noted(study, staff):
    """Read the pages that show an item's figures: its own, and the review screen."""
    readers = {name: signed_in(user) for name, user in vars(staff).items()}

    def note(code, role="editor"):
        item = study.items.get(code=code)
        urls = [f"{ANALYSIS}main/{item.pk}/", item.get_absolute_url()]
        pages = "".join(readers[role].get(url).text for url in urls)
        return re.sub(r'value="[\w-]{32,}"', "", pages)

    return note


@pytest.fixture
def forty(answer, analyse):
    answer(20, YOUNG, V0=[1, 2], V1=[4, 5])
    answer(20, OLD, V0=[4, 5], V1=[1, 5])
    analyse()


def test_figures_wait_for_ten_people_however_often_the_items_are_analysed(
    staff, forty, answer, analyse, noted
):
    def listed():
        return signed_in(staff.lead).get(ANALYSIS).text.partition("<main")[2]

    before, exact = (noted("V0"), listed()), noted("V0", "researcher")
    for more in (1, 8):
        answer(more, OLD, V0=3)
        analyse()
        assert (noted("V0"), listed()) == before
    assert noted("V0", "researcher") != exact
    answer(1, OLD, V0=3)
    analyse()
    assert noted("V0") != before[0]


def test_ten_people_who_were_asked_other_items_hide_nobody(forty, answer, analyse, noted):
    before = noted("V0"), noted("V1")
    answer(12, OLD, V1=3)
    answer(1, OLD, V0=3)
    analyse()
    assert (noted("V0") == before[0], noted("V1") == before[1]) == (True, False)


def test_nine_who_skipped_do_not_hide_the_tenths_answer(forty, answer, analyse, noted):
    def options():
        return re.search(r'<table class="evidence">.*?</table>', noted("V0"), re.S)[0]

    before = options()
    answer(10, OLD, V0=[3] + 9 * [0])
    analyse()
    assert options() == before
    assert "<dt>Skipped</dt><dd>0%" not in noted("V0")


def test_a_withdrawal_moves_nothing_and_nor_does_a_return_to_nearly_the_same_people(
    study, forty, answer, analyse, noted
):
    first, before = list(study.respondents.values_list("pk", flat=True)), noted("V0")
    withdraw(study=study, key=first[0])
    analyse()
    assert noted("V0") == before
    answer(15, OLD, V0=3)
    analyse()
    before = noted("V0")
    study.respondents.exclude(pk__in=first).delete()
    analyse()
    assert noted("V0") == before


def test_an_analysis_with_no_history_counts_as_seen(study, forty, answer, analyse, noted):
    study.analysis_histories.all().delete()
    study.item_analyses.filter(detail="exact").delete()
    before = noted("V0")
    assert "Strongly agree" in noted("V0", "researcher")
    answer(10, OLD, V1=3)
    answer(1, OLD, V0=3)
    analyse()
    assert noted("V0") == before


def test_an_item_is_sent_back_with_no_figure_that_editors_may_not_see(staff, answer, analyse):
    answer(20, YOUNG, V0=[0, 1])
    answer(20, OLD, V0=[0, 1])
    analyse()
    answer(2, OLD, V0=0)
    finding = analyse()["V0"]
    assert finding.reasons["skipped"] == ["53% skipped it."]
    send_back(finding=finding, by=staff.researcher)
    assert "50% skipped it." in Review.objects.latest("pk").comment


def evidence(young, old, rest, key):
    """A knowledge item whose every figure is the number of its answers."""
    n = young + old + rest
    figure = {"value": n, "low": n, "high": n}
    groups = {"stratum": "age", "focal": YOUNG, "reference": OLD}
    return {
        **dict.fromkeys(("asked", "answers"), n),
        **dict.fromkeys(("skipped", "discrimination"), figure),
        "rated": 0,
        "comprehension": {},
        "polarisation": None,
        "options": [{"count": c, "share": figure, "ability": figure} for c in (key, n - key)],
        "comparisons": [groups | {"n_focal": young, "n_reference": old, "delta": figure}],
    }


@pytest.mark.parametrize(
    ("groups", "moves"),
    [((41, 70, 5), False), ((50, 61, 20), False), ((50, 70, 6), False), ((50, 70, 5), True)],
)
def test_a_comparison_waits_for_ten_in_each_group_and_in_their_remainder(groups, moves):
    history = History()
    shown = history.advance(105, {"1": evidence(40, 60, 5, key=50)}, {}, False)
    later = history.advance(sum(groups), {"1": evidence(*groups, key=51)}, shown, False)["1"]
    assert later["answers"] == sum(groups)
    assert (later["comparisons"] != shown["1"]["comparisons"]) == moves
    assert [option["ability"]["value"] for option in later["options"]] == [105, sum(groups)]


def test_no_two_versions_of_a_figure_rest_on_nearly_as_many_people():
    rng, history, shown = np.random.default_rng(0), History(), {}
    sizes, versions = np.array([40, 60, 5]), set()
    for _ in range(300):
        sizes = np.maximum(sizes + rng.integers(-6, 8, 3), [30, 30, 0])
        found = {"1": evidence(*sizes.tolist(), key=30)}
        if history.is_due(sizes.sum(), found):
            shown = history.advance(sizes.sum(), deepcopy(found), shown, False)
        versions.add(shown["1"]["discrimination"]["value"])
    assert len(versions) > 10
    assert np.diff(sorted(versions)).min() >= 10
