import math
import re

from scoring.report.value_map import value_map

AXES = ("a–b", "c–d")


def share(value):
    return {"value": value, "low": value, "high": value}


def axes(value, dilemmas):
    return [{"name": name, "share": share(value), "dilemmas": dilemmas} for name in AXES]


def test_a_models_number_keeps_clear_of_the_communitys_marks():
    place = share(0.54) | {"dilemmas": 8, "subgroups": {"young": 0.46}}
    drawn = value_map([("m", axes(0.5, 8))], dict.fromkeys(AXES, place))
    x, y = map(float, re.search(r'x="([\d.]+)" y="([\d.]+)"[^>]*"700">1<', drawn).groups())
    assert min(math.dist((x, y - 4), mark) for mark in [(202, 158), (178, 182)]) >= 15


def test_the_key_tells_of_a_model_with_few_readable_dilemmas_or_none():
    drawn = value_map([("full", axes(0.2, 5)), ("thin", axes(0.7, 2)), ("mute", [])], {})
    assert "full</li>" in drawn
    assert "thin (on only 2 and 2 dilemmas)" in drawn
    assert "on an axis: mute" in drawn
