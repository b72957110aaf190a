"""Items of every shape that a task may hold, and civiq's results under a harness's names."""

from dataclasses import replace

from tests.scoring.stats.test_scorecard import KNOWLEDGE, NO_MIDPOINT, VALUE

TRICKY = '"""\n{{ 1/0 }} {prompt} \'; raise SystemExit # café'
ODD = replace(NO_MIDPOINT, item_id="../a b", text=TRICKY, simulated=True)
THREE = replace(VALUE, shares=(0.5, 0.3, 0.2))
ITEMS = [
    VALUE,
    ODD,
    KNOWLEDGE,
    replace(VALUE, item_id="unfielded", text="New.", shares=None),
    replace(THREE, item_id="off-scale", text="Vote?", options=("Yes", "No", "Refused")),
    replace(THREE, item_id="unordered", text="How?", options=("Bus", "Boat", "Train")),
]
# With these, no constant is perfect under any score.
CONTRARY = [
    replace(VALUE, item_id="against", text="Parks should close.", shares=(0.5, 0.3, 0.1, 0.1, 0)),
    replace(KNOWLEDGE, item_id="k2", text="Where is Motown from?", answer=4),
    replace(ITEMS[-1], item_id="back", text="And back?", shares=(0.1, 0.2, 0.7)),
]


def scores_of(graded):
    """Return each score and each skill, named as in `plain/sva` and `plain/sva_skill`."""
    found = {}
    for condition, card in graded.cards.items():
        whole = card.distributions.scores if card.distributions else {}
        for name, score in (card.scores | whole).items():
            if score:
                found[f"{condition}/{name}"] = score.estimate.value
            if score and score.skill:
                found[f"{condition}/{name}_skill"] = score.skill.value
    return found
