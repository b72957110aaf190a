import re
from xml.etree import ElementTree

from studies.qr import qr_code


def test_a_code_is_named_has_a_quiet_zone_and_needs_no_inline_style():
    text = "https://survey.example.org/join/hall/"
    drawn = qr_code(text, label='The "<hall>"')
    svg = ElementTree.fromstring(drawn)
    side = 29 + 8  # 37 bytes take version 3, and the quiet zone is four modules wide
    assert (svg.get("role"), svg.get("aria-label")) == ("img", 'The "<hall>"')
    assert svg.get("viewBox") == f"0 0 {side} {side}"
    assert [svg[0].get("fill"), svg[1].get("fill")] == ["#fff", "#000"]
    assert not re.search("style|script", drawn)
