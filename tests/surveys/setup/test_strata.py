import re

from surveys.models import Level
from surveys.setup.strata import LevelPlan, Plan
from tests.surveys.setup.conftest import actions, shown

BOAT = {"name": "Own boat", "question": "Do you own a boat?", "unit": "count", "source": "Register"}
BOAT |= {"0-label": "Yes", "0-target": "1,000", "1-label": "No", "1-target": "3,000"}


def opened(desk, stratum):
    form = desk.open(f"strata/{stratum.pk}/").context["form"]
    return shown(form, *form.rows) | {"unit": "percent"}


def edit(desk, stratum, typed):
    return desk.send(f"strata/{stratum.pk}/", opened(desk, stratum) | typed)


def test_a_stratum_is_added_once_and_marked_where_targets_fall_short(desk, study):
    for _ in range(2):
        page = desk("researcher").send("strata/add/", BOAT | {"2-label": "Shared"}, caveat="Old")
    levels = (LevelPlan("Yes", 0.25), LevelPlan("No", 0.75), LevelPlan("Shared"))
    assert Plan.of(study.strata.last()) == Plan(
        "own_boat", BOAT["question"], levels, "Register", "Old"
    )
    assert [page.text.count(mark) for mark in ("Proxy targets", "No targets", "None known")] == [
        1,
        1,
        3,
    ]
    edit(desk(), study.strata.last(), {})
    assert actions(study, "stratum.") == ["added"]


UNSOUND = [
    ({"source": ""}, "where the targets come from"),
    ({"unit": "percent"}, "sum to 4,"),
    ({"name": "baseweight"}, "Exports use the name"),
    ({"name": "AGE"}, "Another stratum"),
    ({"name": "a:b"}, "starts with a letter"),
    ({"1-label": "YES"}, "listed twice"),
    ({"1-label": "Yes"}, "listed twice"),
    ({"1-label": ""}, "Row 2 has a target"),
    ({"2-label": "prefer not to say"}, "already offers"),
    ({"0-is_hard": "on"}, "has no number"),
    ({"0-is_hard": "on", "0-quota": 9}, "would expose"),
    ({"0-quota": "many"}, "whole number"),
]


def test_an_unsound_stratum_is_refused_and_kept_on_the_form(desk, study):
    lead = desk()
    for typed, cause in UNSOUND:
        page = lead.send("strata/add/", BOAT | typed).text
        assert cause in page
        assert 'value="3,000"' in page
    assert study.strata.count() == 2


def test_more_rows_keep_what_was_typed_and_save_nothing(desk, study):
    page = desk().send("strata/add/", BOAT, more="")
    assert len(page.context["form"].rows) == 8
    assert 'value="3,000"' in page.text
    assert study.strata.count() == 2


def test_before_any_answer_everything_can_change(desk, study):
    lead, (age, trade) = desk(), study.strata.all()
    edit(lead, trade, {"name": "job", "0-remove": "on", "2-label": "Boats", "2-place": 2})
    assert [level.label for level in study.strata.get(name="job").levels.all()] == [
        "Boats",
        "Other",
    ]
    for _ in range(2):
        lead.send(f"strata/{trade.pk}/move/", to=0)
    assert list(study.strata.all()) == [trade, age]
    for _ in range(2):
        lead.send(f"strata/{age.pk}/remove/")
    assert actions(study, "stratum.") == ["edited", "moved", "removed"]


def test_one_answer_fixes_every_label_whether_chosen_or_not(desk, study, new_phone):
    new_phone(trade="Fishing")
    lead, trade = desk(), study.strata.get(name="trade")
    before = Plan.of(trade)
    for typed in ({"0-label": "Nets"}, {"1-label": "Rest"}, {"name": "job"}):
        assert "can no longer be renamed" in edit(lead, trade, typed).text
    assert "can no longer be removed" in lead.send(f"strata/{trade.pk}/remove/").text
    assert Plan.of(study.strata.get(name="trade")) == before


def test_a_hard_quota_set_midway_counts_those_who_came_before(desk, study, new_phone):
    for _ in range(10):
        new_phone(trade="Fishing")
    typed = {"0-quota": 10, "0-is_hard": "on", "0-place": 9, "2-label": "Boats"}
    edit(desk(), study.strata.get(name="trade"), typed)
    new_phone(trade="Fishing")
    new_phone(trade="Boats")
    taken = Level.objects.filter(stratum__name="trade").values_list("label", "taken")
    assert list(taken) == [("Other", 0), ("Boats", 1), ("Fishing", 10)]


def test_no_page_depends_on_what_anyone_said(desk, study, new_phone):
    lead, trade = desk(), study.strata.get(name="trade")

    def pages():
        texts = [lead.open(path).text for path in ("strata/", f"strata/{trade.pk}/")]
        return [re.sub(r'csrfmiddlewaretoken" value="\w+', "", text) for text in texts]

    new_phone()
    before = pages()
    new_phone(trade="Fishing", age="Under 40")
    assert pages() == before


def test_a_stale_form_does_not_drop_a_colleagues_level(desk, study):
    lead, trade = desk(), study.strata.get(name="trade")
    early = opened(lead, trade)
    edit(desk("researcher"), trade, {"2-label": "Boats"})
    assert "Someone changed this" in lead.send(f"strata/{trade.pk}/", early, question="Job?").text
    assert trade.levels.count() == 3


def test_staff_see_and_change_when_a_stratum_is_asked_but_a_quota_comes_first(desk, study):
    age, trade = study.strata.all()
    assert re.findall(r"(\w+) the first block<", desk().open("strata/").text) == ["Before", "After"]
    edit(desk(), trade, {"timing": "first"})
    page = edit(desk(), age, {"timing": "later", "source": "Register"}).text
    assert re.findall(r"(\w+) the first block<", page) == ["After", "Before"]
    assert "its weights cannot correct for them" in page
    assert "always asked before the first block" in edit(desk(), age, {"0-quota": 30}).text
    assert not Level.objects.filter(quota=30).exists()
