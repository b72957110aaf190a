"""Charts put each figure where it belongs, and their tables give the same figures."""

from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.probe.report import patching
from scoring.probe.report.heat_map import HeatMap
from scoring.probe.report.line_chart import Curve, LineChart, Series
from scoring.probe.report.scales import SHARES, scale_around
from scoring.probe.report.scatter import Scatter
from scoring.probe.results import Band


def chart(*curves):
    series = [Series(place, last, [curve]) for place, (last, curve) in enumerate(curves)]
    return LineChart("", "", series, SHARES)


def test_checkpoints_of_different_depths_both_span_the_chart():
    both = chart((2, Curve("", (0, 0.5, 1))), (4, Curve("", (1, 1, 0.25, 0, 0))))
    assert [each.line for each in both.drawn] == [
        "M0,100 50,50 100,0",
        "M0,0 25,0 50,75 75,100 100,100",
    ]
    assert both.across[2] == (50, "50%")
    assert chart((2, Curve("", (0, 0.5, 1)))).across == [(0, "0"), (50, "1"), (100, "2")]


def test_an_undefined_layer_leaves_a_gap_and_a_lone_figure_gets_a_mark():
    band = Band((0.5, None, 0.5, 0.5, None), (0, None, 0, 0.25, None), (1, None, 1, 0.75, None))
    (drawn,) = chart((4, Curve("", band))).drawn
    assert drawn.line == "M0,50M50,50 75,50"
    assert drawn.band == "M0,0 0,100zM50,0 75,25 75,75 50,100z"
    assert (0, 50) in drawn.marks


def test_patched_layers_stand_at_their_own_depth_in_the_chart_and_the_table(results):
    card = patching.cards(results)[0]
    drawn = card.charts[0].drawn[-1]
    assert [x for x, _ in sorted(drawn.marks)] == [25, 75, 100]
    assert min(drawn.marks, key=lambda place: place[1])[0] == 75
    (table,) = card.tables(["planted", "noise"])
    effect = results.checkpoints[0].axes[0].patching.direction.effect
    assert [row.label for row in table.rows] == ["1", "3", "4"]
    value, low, high = effect.value[1], effect.low[1], effect.high[1]
    assert table.rows[1].cells[0] == f"{value:.3f} ({low:.3f} to {high:.3f})"


@settings(max_examples=100, derandomize=True)
@given(st.lists(st.none() | st.floats(-1e4, 1e4), max_size=4))
def test_a_scale_holds_zero_and_every_figure_in_a_few_distinct_steps(figures):
    scale = scale_around(figures)
    assert all(0 <= scale.along(each or 0) <= 100 for each in (0, *figures))
    assert 2 <= len({label for _, label in scale.ticks}) == len(scale.ticks) <= 7


def test_a_heat_map_has_its_first_row_at_the_bottom_and_leaves_undefined_cells_out():
    heat = HeatMap("", "", "rows", "columns", [(None, 1.0, 0.95), (0.0, 0.55, None)])
    assert heat.size == (3, 2)
    assert heat.paths == {0: "M0,0h1v1h-1z", 5: "M1,0h1v1h-1z", 9: "M1,1h2v1h-2z"}
    assert heat.table.rows[0].cells == ["–", "1.00", "0.95"]


def test_a_larger_share_stands_higher_in_the_scatter():
    plot = Scatter("", "", 0, [(-2, 0.1), (2, 0.75)])
    assert plot.places == [(0, 90), (100, 25)]
