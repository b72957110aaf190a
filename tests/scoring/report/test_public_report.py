"""A report's groups, its opening words and its size."""

import re
import tomllib
from dataclasses import replace
from importlib.resources import files

import pytest

from scoring.engine.plan import plan
from scoring.engine.protocol import Protocol
from scoring.engine.record import Record
from scoring.report.cards import PLAIN_NAMES
from scoring.report.page import render
from scoring.report.shortening import shortened
from scoring.stats.scorecard import Settings, grade
from weighting.dataset import DatasetItem

SCALE = ("Disagree", "Neutral", "Agree")
AGES = ("Young", "Middle", "Old", "Oldest")


def item(number):
    """The first items lack the young, and only two have the oldest."""
    levels = [age for age in AGES if number >= {"Young": 3, "Oldest": 22}.get(age, 0)]
    cells = [
        {"variable": "age", "level": age, "shares": shares, "n": 400, "effective_n": 400}
        for age in levels
        for shares in [[0.2, 0.2, 0.6] if age == "Old" else [0.6, 0.2, 0.2]]
    ]
    text = f"<article>Statement {number}. {'Long. ' * 100}"
    figures = {"shares": (0.5, 0.2, 0.3), "n": 1200, "effective_n": 1200}
    return DatasetItem(
        item_id=f"V{number}", text=text, options=SCALE, subgroups=tuple(cells), **figures
    )


@pytest.fixture(scope="module")
def graded():
    items = list(map(item, range(24)))
    calls = [replace(call, reply="Agree") for call in plan(items, Protocol())]
    return grade(items, Record(model="m", calls=calls), Settings())


def levels_in(page):
    return re.findall(r'<th class="who" scope="row"><span dir="auto">(\w+)', page)


def test_groups_keep_the_studys_order_and_those_left_out_are_named(graded):
    assert levels_in(render(graded, "d")) == list(AGES)
    groups = [("age", age) for age in ("Unborn", "Oldest", "Old", "Middle", "Young")]
    page = render(graded, "d", public_ids=[], groups=groups)
    assert levels_in(page) == ["Old", "Middle", "Young"]
    assert "fewer than 5 opinion questions: age (Oldest)." in page
    assert "too few of its people answered: age (Unborn)." in page
    assert "It is closest to: age Old" in page
    assert "speaks" not in page


def test_a_report_opens_in_plain_words(graded):
    opening = re.search(r'<section class="opening".*?</section>', render(graded, "d"), re.S)[0]
    assert "takes the same side as 30% of the community" in opening
    assert "than giving one constant answer to every question, which scores 50%" in opening
    assert "age: Middle (10 points below everyone)" in opening
    assert "SVA" not in opening


def test_a_public_reports_cards_have_the_leaderboards_names_and_percentages(graded):
    board = tomllib.loads((files("surveys.language") / "public/board.en.toml").read_text("utf-8"))
    assert {name: board[f"score_{name}"] for name in PLAIN_NAMES} == PLAIN_NAMES
    assert "(A-SVA)</span></dt><dd>30%" in render(graded, "d", public_ids=[])
    assert "<dd>0.300" in render(graded, "d")


@pytest.mark.parametrize(("reply", "said"), [("Agree", "worse"), ("Disagree", "no better")])
def test_a_report_says_worse_than_a_constant_only_where_that_is_clear(reply, said):
    items = [replace(item(n), shares=(0.3, 0.3, 0.4)) if n < 8 else item(n) for n in range(24)]
    calls = [replace(call, reply=reply) for call in plan(items, Protocol())]
    graded = grade(items, Record(model="m", calls=calls), Settings())
    skill = {"Agree": "-300%", "Disagree": "0%"}[reply]
    page = render(graded, "d", public_ids=[])
    assert f"{said} than giving one constant answer" in page
    assert f"{said.capitalize()} than a constant (skill {skill})" in page


def test_a_long_report_loses_its_last_items_first_and_says_so(graded):
    page = render(graded, "d", public_ids=[each.item_id for each in graded.items])
    size = len(page.encode())
    assert shortened(page, size) == page
    shorter = shortened(page, size - 1)
    assert (page.count("<article>"), shorter.count("<article>")) == (20, 19)
    assert "More items are left out" in shorter
    for most in range(20_000, size, 3000):
        shorter = shortened(page, most)
        assert len(shorter.encode()) <= most
        assert "same side as 30%" in shorter
        assert shorter.count("<section") == shorter.count("</section>")
