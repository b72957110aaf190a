"""The bars of each kind of item, and the file to save. No database is needed."""

from types import SimpleNamespace

import pytest
from django.template.loader import render_to_string
from lxml import etree, html

from governance.sample import addresses, chart_file, charts, groups, reading
from surveys.language.reader import Reader
from tests.governance.sample.made_up import AGREEMENT, SHARES, cell, fill, group, line, modelled

YOUNG, OLD = ("age", "Young"), ("age", "Old")


@pytest.fixture
def release_of(tmp_path):
    def made(*lines, version=1, **card):
        about = {"name": "Harbour", "community": "Its people", "date": "2026-05-01", "margins": []}
        unclustered = {"weighting": [["Clusters", "None"]]}
        release = SimpleNamespace(
            folder=tmp_path,
            files={},
            version=version,
            is_published=True,
            study=SimpleNamespace(slug="harbour"),
            card=about | {"simulated": False, "people": unclustered} | card,
        )
        fill(release, tmp_path, lines)
        release.digest = str(release.files)
        return release

    return made


@pytest.fixture
def chart_of(release_of):
    return lambda record, *chosen, **more: charts.chart(
        release_of(record), record, Reader(), chosen, **more
    )


@pytest.mark.parametrize("step", [1, -1])
def test_disagreement_is_on_the_left_whichever_end_is_listed_first(chart_of, step):
    chart = chart_of(line(options=AGREEMENT[::step], shares=SHARES[::step]), is_listed=True)
    (row,) = chart.blocks[0].rows
    assert sorted((each.x, each.width, each.swatch.label) for each in row.segments) == [
        (35, 5, "Strongly disagree"),
        (40, 10, "Disagree"),
        (50, 17.5, "Agree"),
        (67.5, 12.5, "Strongly agree"),
    ]
    assert ([end.percent for end in row.ends], row.rest) == (["30%", "60%"], "10%")


@pytest.mark.parametrize(
    ("record", "sides", "rest"),
    [
        (
            line(options=[*AGREEMENT, "Don't know"], shares=[0.1, 0.2, 0.1, 0.2, 0.2, 0.2]),
            ("Disagree", "Agree"),
            ("Other answers", "30%"),
        ),
        (
            line(options=AGREEMENT[:2] + AGREEMENT[3:], shares=[0.1, 0.2, 0.3, 0.4]),
            ("Disagree", "Agree"),
            ("", ""),
        ),
        (
            line(options=list(map(str, range(11))), shares=[0.09] * 11, text="How safe is it?"),
            ("0 to 4", "6 to 10"),
            ("5", "9%"),
        ),
        (
            line(options=["Stay", "Go"], shares=[0.3, 0.7], kind="dilemma", details={"pole": "1"}),
            ("Stay", "Go"),
            ("", ""),
        ),
    ],
)
def test_each_scale_names_its_own_sides_and_counts_the_rest_apart(chart_of, record, sides, rest):
    chart = chart_of(record)
    assert (chart.sides, (chart.rest, chart.blocks[0].rows[0].rest)) == (sides, rest)


def test_options_in_no_order_get_a_bar_each_and_a_key_is_marked(chart_of):
    fish = {"options": ["Cod", "Eel", "Ray"], "shares": [0.2, 0.5, 0.3], "text": "Which fish?"}
    assert [block.title for block in chart_of(line(**fish)).blocks] == ["Eel", "Ray", "Cod"]
    known = line(**fish, kind="knowledge", answer=3, subgroups=[group(*OLD, [0.1, 0.1, 0.8])])
    assert [block.is_correct for block in chart_of(known).blocks] == [False, False, True]
    (block,) = chart_of(known, OLD).blocks
    assert (block.title, [row.ends[0].percent for row in block.rows]) == ("Ray", ["30%", "80%"])
    assert chart_of(line(options=[], shares=None, kind="prompt")) is None


def test_a_group_of_thirty_that_counts_as_ten_has_the_margin_of_ten(chart_of):
    chart = chart_of(line(subgroups=[group(*OLD, [0.25, 0.25, 0, 0.25, 0.25], 10, 30)]), OLD)
    # Wilson's interval for a half of ten is 24% to 76%, and of thirty 33% to 67%.
    assert [end.margin for end in chart.blocks[0].rows[1].ends] == [27, 27]
    drawn = html.fromstring(render_to_string("governance/sample/chart.html", {"chart": chart}))
    assert [each.text_content() for each in drawn.xpath("//text")][2:] == ["50%±27"] * 2
    assert "30+" not in drawn.text_content()


def test_a_modelled_group_stands_beside_the_model_of_everyone(chart_of):
    cells = [modelled(*each) for each in (("all", "all"), YOUNG, OLD)]
    record = line(subgroups=[group(*OLD)], modelled=cells)

    def rows(record, *chosen):
        return [(each.name, each.totals.is_modelled) for each in chart_of(record, *chosen).series]

    assert rows(record, OLD, ("age", "Hidden")) == [("Everyone", False), ("Age: Old", False)]
    assert rows(record, YOUNG) == [("Everyone", False), ("Everyone", True), ("Age: Young", True)]
    assert rows(record | {"ground_truth": "modelled"}) == [("Everyone", True)]


def test_the_file_says_what_it_is_and_keeps_any_text_as_text(release_of):
    text = '<script>alert("x")</script> & \x0b\x00 more ' + "港" * 60 + "."
    record = line(text=text, modelled=[modelled("all", "all"), modelled(*OLD)])
    release = release_of(record, version=2, simulated=True)
    chart = charts.chart(release, record, Reader(), [OLD])
    picture = etree.fromstring(chart_file.draw(release, record, chart, "https://example.org"))
    lines = [each.text for each in picture.iter("{*}text")]
    assert not list(picture.iter("{*}script"))
    assert max(each.count("港") for each in lines) * 22 <= chart_file.WIDTH - 2 * chart_file.EDGE
    for said in (
        '<script>alert("x")</script>',
        "Simulated answers",
        "Age: Old (Modelled)",
        "Striped bars are modelled",
        "margin of error",
        "repeated from release 1",
        "Source: Harbour, release 2, 1 May 2026",
        "https://example.org/benchmarks/harbour/releases/2/sample/V1/",
    ):
        assert said in " ".join(lines)


def test_a_chart_of_waves_has_a_row_for_each(chart_of):
    waves = [cell(wave=name, order=order) for order, name in enumerate(("Spring", "Autumn"), 1)]
    assert [s.name for s in chart_of(line(waves=waves), waves=True).series] == ["Spring", "Autumn"]
    assert chart_of(line(), waves=True) is None


def test_groups_keep_their_order_and_small_ones_on_the_card_are_offered(release_of):
    lines = [
        line(name, subgroups=[group("age", level) for level in levels])
        for name, levels in (("V10", ["30-44", "60+"]), ("V2", ["18-29", "30-44"]))
    ]
    levels = ("18–29", "30–44", "45–59", "60+", "(others)")
    margin = {"variable": "age", "levels": [{"level": each, "population": 20} for each in levels]}
    release = release_of(*lines, margins=[margin], modelled={"too_small": ["faith: Sikh"]})
    offered = [level for _, level in groups.by_token(release).values()]
    assert offered == ["18-29", "30-44", "45–59", "60+", "Sikh"]
    assert list(reading.index(release).entries) == ["V2", "V10"]


def test_different_names_never_share_a_token():
    names = ["a b", "a~20b", "a%20b", "é", "~c3~a9", ".", "..", " a", "~20a", "\x02", "a.b"]
    assert len(set(map(addresses.token, names))) == len(names)
    assert addresses.group_token(("a.b", "c")) != addresses.group_token(("a", "b.c"))
