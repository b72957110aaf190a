"""The best constant answer is named only where one side is the best on every scale."""

from dataclasses import replace

import pytest

from scoring.kinds.registry import SCORERS
from scoring.leaderboard.ranks import Measure
from scoring.leaderboard.wording import Words
from scoring.runs.baselines import constant_side
from surveys.language.reader import Reader
from tests.fixtures.study import SCALE
from weighting.dataset import DatasetItem

AGREEING, DISAGREEING = (0.1, 0.1, 0.3, 0.25, 0.25), (0.3, 0.3, 0.1, 0.2, 0.1)
UNDECIDED = (0.1, 0.1, 0.6, 0.1, 0.1)
NO_MIDPOINT = {"options": (*SCALE[:2], *SCALE[3:]), "shares": (0.4, 0.3, 0.2, 0.1)}
HOW_OFTEN = {"options": ("Never", "Rarely", "Sometimes", "Often", "Always"), "shares": AGREEING}
TURNED_ROUND = {"options": tuple(SCALE[::-1]), "shares": AGREEING}


@pytest.mark.parametrize(
    ("each", "side"),
    [
        ([AGREEING, AGREEING, AGREEING, DISAGREEING], "agree"),
        ([UNDECIDED, AGREEING], "neutral"),
        ([TURNED_ROUND, TURNED_ROUND], "disagree"),
        ([DISAGREEING, NO_MIDPOINT], "disagree"),
        ([AGREEING, AGREEING, NO_MIDPOINT], ""),
        ([AGREEING, AGREEING, HOW_OFTEN], ""),
    ],
)
def test_a_side_is_named_if_it_earns_all_that_the_best_constant_does(each, side):
    first = DatasetItem(item_id="v", text="Rents are too high.", options=tuple(SCALE))
    changes = [own if isinstance(own, dict) else {"shares": own} for own in each]
    items = [replace(first, item_id=f"v{n}", **own) for n, own in enumerate(changes)]
    found = SCORERS["value"].baselines(items)["a_sva"]
    baselines = [{"name": name, **vars(baseline)} for name, baseline in found.items()]
    assert constant_side(items, baselines) == side

    about = {"name": "a_sva", "title": "", "kind": "value", "items": len(items), "threshold": None}
    said = Words(Reader()).constant_is(Measure(**about, baselines=baselines, constant_side=side))
    assert side in said.partition("Here the best is")[2] if side else "the best" not in said
